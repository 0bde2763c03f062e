//! A pipeline file of the suite, as a job for the runner and the results that it must give.

use anyhow::{Context, Result, bail, ensure};
use dxil_testkit::job::{
    self, Attribute, Binding, Class, Draw, HEAP, Job, Outcome, Resource, Sampler, Topology, Work,
};

use super::buffer::{self, Buffer};
use super::rules::Rule;
use super::yaml::{self, Node};
use super::{rays, root_signature};

pub struct Pipeline {
    pub job: Job,
    buffers: Vec<Buffer>,
    /// The bindings that a shader can write.
    outputs: Vec<Output>,
    /// The buffer that a draw renders to.
    target: Option<usize>,
    /// The actual and the expected buffer of each comparison.
    results: Vec<(Rule, usize, usize)>,
}

struct Output {
    binding: usize,
    buffer: usize,
    element: usize,
    has_counter: bool,
}

impl Pipeline {
    pub fn parse(text: &str, shaders: Vec<Vec<u8>>) -> Result<Pipeline> {
        let root = yaml::parse(text)?;
        let buffers = root.get("Buffers").items().iter().map(Buffer::parse);
        let signature = root_signature::read(shaders.first().context("it names no shader")?)?;
        let mut pipeline = Pipeline {
            job: Job { shaders, work: Work::Dispatch(groups(&root)?), bindings: Vec::new() },
            buffers: buffers.collect::<Result<_>>()?,
            outputs: Vec::new(),
            target: None,
            results: Vec::new(),
        };
        let sets = root.get("DescriptorSets").items();
        for resource in sets.iter().flat_map(|set| set.get("Resources").items()) {
            pipeline.bind_descriptor(resource, &root)?;
        }
        if let Some(signature) = signature {
            let parameters = root.get("RuntimeSettings").get("DirectX").get("RootParameters");
            pipeline.bind_root_parameters(parameters, &signature)?;
            pipeline.job.bindings.extend(root_signature::static_samplers(&signature)?);
        }
        if let Some(target) = root.get("Bindings").get("RenderTarget").text() {
            let target = pipeline.buffer(target)?;
            pipeline.job.work = Work::Draw(pipeline.draw(&root, target)?);
            pipeline.target = Some(target);
        }
        if let Some(rays) = rays::shader_table(&root, groups(&root)?)? {
            pipeline.job.work = Work::Rays(rays);
        }
        for result in root.get("Results").items() {
            let buffer = |key| pipeline.buffer(result.name(key)?);
            let result = (Rule::parse(result)?, buffer("Actual")?, buffer("Expected")?);
            pipeline.results.push(result);
        }
        Ok(pipeline)
    }

    /// Copies what the job wrote into the buffers.
    pub fn record(&mut self, outcome: Outcome) {
        for output in &self.outputs {
            let (buffer, contents) =
                (&mut self.buffers[output.buffer], &outcome.bindings[output.binding]);
            buffer.elements[output.element].clone_from(&contents.bytes);
            buffer.counters.extend(output.has_counter.then_some(contents.counter));
        }
        if let Some(target) = self.target {
            self.buffers[target].elements = vec![outcome.target];
        }
    }

    pub fn check_results(&self) -> Result<()> {
        let buffers = &self.buffers;
        self.results.iter().try_for_each(|&(rule, a, b)| rule.check(&buffers[a], &buffers[b]))
    }

    /// The buffers, as the tests' `CHECK` lines expect to see them.
    pub fn print(&self) -> String {
        let mut text = String::from("Buffers:\n");
        self.buffers.iter().for_each(|buffer| buffer.print(&mut text));
        text
    }

    fn buffer(&self, name: &str) -> Result<usize> {
        let index = self.buffers.iter().position(|buffer| buffer.name == name);
        index.with_context(|| format!("there is no buffer {name}"))
    }

    fn bind_descriptor(&mut self, resource: &Node, root: &Node) -> Result<()> {
        let binding = resource.get("DirectXBinding");
        let (space, register) = match resource.get("HeapIndex").text() {
            Some(index) => (HEAP, index.parse()?),
            None => (binding.value("Space")?, binding.value("Register")?),
        };
        let (name, kind) = (resource.name("Name")?, resource.name("Kind")?);
        if kind == "AccelerationStructure" {
            let bytes = |name: &str| Ok(self.buffers[self.buffer(name)?].elements.concat());
            let scenes = rays::scenes(root.get("AccelerationStructures"), name, &bytes)?;
            let bind = |(at, it)| Binding::new(Class::Srv, space, at, Resource::Scene(it));
            self.job.bindings.extend((register..).zip(scenes).map(bind));
            return Ok(());
        }
        if !kind.starts_with("Sampler") {
            return self.bind_buffer(resource, space, register);
        }
        let settings =
            root.get("Samplers").items().iter().find(|node| node.get("Name").text() == Some(name));
        let sampler = sampler(settings.with_context(|| format!("there is no sampler {name}"))?)?;
        let sampler = Binding::new(Class::Sampler, space, register, Resource::Sampler(sampler));
        self.job.bindings.push(sampler);
        Ok(())
    }

    fn bind_buffer(&mut self, resource: &Node, space: u32, first: u32) -> Result<()> {
        let kind = resource.name("Kind")?;
        ensure!(resource.get("TilesMapped").text().is_none(), "it needs tiled resources");
        let class = match kind {
            "ConstantBuffer" => Class::Cbv,
            _ if kind.starts_with("RW") => Class::Uav,
            _ => Class::Srv,
        };
        let has_counter = resource.value_or("HasCounter", false)?;
        let index = self.buffer(resource.name("Name")?)?;
        let buffer = &self.buffers[index];
        for (element, bytes) in buffer.elements.iter().enumerate() {
            let resource = match kind.contains("Texture") {
                true => Resource::Texture(buffer.texture(element)),
                false => plain_buffer(buffer, bytes),
            };
            if class == Class::Uav {
                let binding = self.job.bindings.len();
                self.outputs.push(Output { binding, buffer: index, element, has_counter });
            }
            self.job.bindings.push(Binding::new(class, space, first + element as u32, resource));
        }
        Ok(())
    }

    fn bind_root_parameters(&mut self, parameters: &Node, signature: &Node) -> Result<()> {
        // Each set of root constants starts in its buffer where the one before it ended.
        let mut offset = 0;
        for (index, parameter) in parameters.items().iter().enumerate() {
            let kind = parameter.name("Kind")?;
            if kind == "DescriptorTable" {
                continue;
            }
            let (space, register, size) = root_signature::parameter(signature, index)?;
            if kind == "RootDescriptor" {
                self.bind_buffer(parameter.get("Resource"), space, register)?;
                continue;
            }
            let buffer = &self.buffers[self.buffer(parameter.name("Name")?)?];
            let bytes = buffer.elements[0].get(offset..).unwrap_or_default();
            let constants = plain_buffer(buffer, &bytes[..size.min(bytes.len())]);
            self.job.bindings.push(Binding::new(Class::Cbv, space, register, constants));
            offset += size;
        }
        Ok(())
    }

    fn draw(&self, root: &Node, target: usize) -> Result<Draw> {
        let bindings = root.get("Bindings");
        let attribute = |node: &Node| {
            let (semantic, offset) = (node.value("Name")?, node.value("Offset")?);
            Ok(Attribute { semantic, format: buffer::format(node)?, offset })
        };
        let attributes = bindings.get("VertexAttributes").items().iter().map(attribute);
        let attributes: Vec<Attribute> = attributes.collect::<Result<_>>()?;
        let stride: usize = attributes.iter().map(|attribute| attribute.format.size()).sum();
        let vertices = match bindings.get("VertexBuffer").text() {
            Some(name) => self.buffers[self.buffer(name)?].elements.concat(),
            None => Vec::new(),
        };
        let all = vertices.len().checked_div(stride).unwrap_or(0) as u32;
        let is_mesh = |shader: &Node| shader.get("Stage").text() == Some("Mesh");
        let topology = match bindings.get("Topology").text().unwrap_or("TriangleList") {
            _ if root.get("Shaders").items().iter().any(is_mesh) => Topology::Meshes(groups(root)?),
            "TriangleList" => Topology::Triangles,
            "PointList" => Topology::Points,
            "PatchList" => Topology::Patches(bindings.value("PatchControlPoints")?),
            other => bail!("it needs the topology {other}"),
        };
        Ok(Draw {
            topology,
            vertex_count: root.get("DispatchParameters").value_or("VertexCount", all)?,
            vertex_stride: stride as u32,
            vertices,
            attributes,
            target: self.buffers[target].texture(0),
        })
    }
}

fn plain_buffer(buffer: &Buffer, bytes: &[u8]) -> Resource {
    Resource::Buffer(job::Buffer { bytes: bytes.to_vec(), format: buffer.format, counter: 0 })
}

fn groups(root: &Node) -> Result<[u32; 3]> {
    let mut groups = [1; 3];
    let counts = root.get("DispatchParameters").get("DispatchGroupCount").items();
    for (group, count) in groups.iter_mut().zip(counts) {
        *group = count.text().unwrap_or_default().parse()?;
    }
    Ok(groups)
}

fn sampler(node: &Node) -> Result<Sampler> {
    let is_linear = |key| node.get(key).text() != Some("Nearest");
    let compare = node.get("ComparisonOp").text().filter(|&name| name != "Never");
    Ok(Sampler {
        linear_min: is_linear("MinFilter"),
        linear_mag: is_linear("MagFilter"),
        linear_mip: false,
        address: [root_signature::address(node.get("Address").text().unwrap_or("Clamp"))?; 3],
        compare: compare.map(root_signature::compare).transpose()?,
        min_lod: node.value_or("MinLOD", 0.0)?,
        max_lod: node.value_or("MaxLOD", f32::MAX)?,
        lod_bias: node.value_or("MipLODBias", 0.0)?,
    })
}
