//! `ID3D12ShaderReflection`, `ID3D12LibraryReflection` and `ID3D12FunctionReflection`.

mod descriptions;
mod members;

use std::ffi::CString;
use std::sync::Arc;

use dxil_reflect::reflection::{self as plain, Reflection, Stage};

use self::descriptions::{BindDesc, FunctionDesc, LibraryDesc, ParameterDesc, ShaderDesc};
use self::members::{Buffer, Node, Variable, c_string};
use crate::com::{self, Class, Code, Com, Guid, Method, Out, Result, This, guard, guid, table};
use crate::session;
use crate::text::Narrow;

const SHADER_ID: Guid = guid(0x5a58797d_a72c_478d_8ba2_efc6b0efe88e);
const LIBRARY_ID: Guid = guid(0x8e349d19_54db_4a56_9dc9_119d87bdb804);
/// `ID3D11ShaderReflection`, as `d3dcompiler_47` and `d3dcompiler_43` have it.
const D3D11_IDS: [Guid; 2] =
    [guid(0x8d536ca1_0cca_4956_a837_786963755584), guid(0x0a233719_3960_4578_9d7c_203b8b1d9cc1)];

/// `bytes` are a container, a PDB, or a result's reflection.
pub fn create(bytes: &[u8], interface: &Guid) -> Result<Com> {
    let made = session::on_own_thread(
        || {
            let plain = Reflection::read(bytes).map_err(|_| Code::INVALID_ARGUMENT)?;
            let resources = Arc::new(Resources::new(plain));
            Ok(match resources.plain.stage {
                Stage::Library => com::create(Library::new(resources)),
                _ => com::create(Shader::new(resources, *interface)),
            })
        },
        || {},
    );
    made.map_err(|_| Code::UNEXPECTED)??.query(interface)
}

/// What a shader and a library's functions answer alike. Hosts keep pointers into it.
struct Resources {
    plain: Reflection,
    binding_names: Vec<CString>,
    buffers: Vec<Arc<Node<Buffer>>>,
}

impl Resources {
    fn new(plain: Reflection) -> Resources {
        let binding_names = plain.bindings.iter().map(|it| c_string(&it.name)).collect();
        Resources { binding_names, buffers: members::buffers(&plain.buffers), plain }
    }

    fn buffer(&self, index: Option<usize>) -> *const Node<Buffer> {
        Node::or_invalid(index.and_then(|index| self.buffers.get(index)).map(|it| &**it))
    }

    fn buffer_by_name(&self, name: Narrow) -> *const Node<Buffer> {
        self.buffer(name.required().ok().and_then(|name| self.plain.find_buffer(&name)))
    }

    fn variable_by_name(&self, name: Narrow) -> *const Node<Variable> {
        let find = |name: String| self.buffers.iter().find_map(|it| it.variable(&name));
        Node::or_invalid(name.required().ok().and_then(find))
    }

    fn binding(&self, index: usize) -> Result<BindDesc> {
        let binding = self.plain.bindings.get(index).ok_or(Code::INVALID_ARGUMENT)?;
        Ok(BindDesc::new(binding, &self.binding_names[index]))
    }

    fn binding_by_name(&self, name: Narrow) -> Result<BindDesc> {
        let name = name.required()?;
        self.binding(
            self.plain.bindings.iter().position(|it| it.name == name).ok_or(Code::NOT_FOUND)?,
        )
    }
}

struct Shader {
    resources: Arc<Resources>,
    /// The one that it was made for, which decides the sizes of descriptions.
    interface: Guid,
    creator: Option<CString>,
    /// Of the inputs, the outputs and the patch constants.
    semantics: [Vec<CString>; 3],
}

// SAFETY: the three interfaces have these methods.
#[rustfmt::skip]
unsafe impl Class for Shader {
    const TABLES: &[(&[Guid], &[Method])] = &[(&[SHADER_ID, D3D11_IDS[0], D3D11_IDS[1]], table![
        shader_desc, buffer_by_index, buffer_by_name, binding, parameter::<0>, parameter::<1>,
        parameter::<2>, variable_by_name, binding_by_name, none, none, none, none, input_primitive,
        none, none, feature_level, thread_group_size, required_features,
    ])];

    fn lacks(&self, interface: &Guid) -> bool {
        Self::TABLES[0].0.contains(interface) && *interface != self.interface
    }
}

impl Shader {
    fn new(resources: Arc<Resources>, interface: Guid) -> Shader {
        let plain = &resources.plain;
        let names =
            |rows: &[plain::Parameter]| rows.iter().map(|it| c_string(&it.semantic)).collect();
        let (creator, semantics) =
            (plain.creator.as_deref().map(c_string), signatures(plain).map(names));
        Shader { resources, interface, creator, semantics }
    }

    /// Direct3D 11's description ends before the space.
    fn give_binding(&self, out: &Out<BindDesc>, binding: Result<BindDesc>) -> Code {
        let lacking = if self.interface == SHADER_ID { 0 } else { 8 };
        guard(|| out.set_start(binding?, size_of::<BindDesc>() - lacking))
    }
}

fn signatures(Reflection { shader, .. }: &Reflection) -> [&[plain::Parameter]; 3] {
    [&shader.inputs, &shader.outputs, &shader.patch_constants]
}

extern "system" fn shader_desc(this: This<Shader>, out: Out<ShaderDesc>) -> Code {
    out.describe(Some(ShaderDesc::new(&this.resources.plain, this.creator.as_deref())))
}

extern "system" fn buffer_by_index(this: This<Shader>, index: u32) -> *const Node<Buffer> {
    this.resources.buffer(Some(index as usize))
}

extern "system" fn buffer_by_name(this: This<Shader>, name: Narrow) -> *const Node<Buffer> {
    this.resources.buffer_by_name(name)
}

extern "system" fn variable_by_name(this: This<Shader>, name: Narrow) -> *const Node<Variable> {
    this.resources.variable_by_name(name)
}

extern "system" fn binding(this: This<Shader>, index: u32, out: Out<BindDesc>) -> Code {
    this.give_binding(&out, this.resources.binding(index as usize))
}

extern "system" fn binding_by_name(this: This<Shader>, name: Narrow, out: Out<BindDesc>) -> Code {
    this.give_binding(&out, this.resources.binding_by_name(name))
}

extern "system" fn parameter<const SIGNATURE: usize>(
    this: This<Shader>,
    index: u32,
    out: Out<ParameterDesc>,
) -> Code {
    guard(|| {
        let row = signatures(&this.resources.plain)[SIGNATURE].get(index as usize);
        let row = row.ok_or(Code::INVALID_ARGUMENT)?;
        // The oldest description ends before the minimum precision.
        let lacking = if this.interface == D3D11_IDS[1] { 8 } else { 0 };
        let semantic = &this.semantics[SIGNATURE][index as usize];
        out.set_start(ParameterDesc::new(row, semantic), size_of::<ParameterDesc>() - lacking)
    })
}

/// What only Direct3D 11's bytecode has. DXC also denies that any shader runs for each sample.
extern "system" fn none(_: This<Shader>) -> u32 {
    0
}

extern "system" fn input_primitive(this: This<Shader>) -> u32 {
    let plain = &this.resources.plain;
    if plain.stage == Stage::Geometry { plain.shader.input_primitive } else { 0 }
}

extern "system" fn feature_level(_: This<Shader>, out: Out<u32>) -> Code {
    const LEVEL_12_0: u32 = 0xc000;
    out.describe(Some(LEVEL_12_0))
}

extern "system" fn thread_group_size(
    this: This<Shader>,
    x: Out<u32>,
    y: Out<u32>,
    z: Out<u32>,
) -> u32 {
    let threads = this.resources.plain.shader.threads;
    [x, y, z].iter().zip(threads).for_each(|(out, count)| _ = out.set(count));
    threads.into_iter().fold(1, u32::wrapping_mul)
}

extern "system" fn required_features(this: This<Shader>) -> u64 {
    this.resources.plain.shader.required_features
}

struct Library(Vec<Node<Function>>);

// SAFETY: the interface has these two methods.
unsafe impl Class for Library {
    const TABLES: &[(&[Guid], &[Method])] = &[(&[LIBRARY_ID], table![library_desc, function])];
}

impl Library {
    fn new(resources: Arc<Resources>) -> Library {
        let functions = resources.plain.functions.iter().enumerate().map(|(index, it)| {
            Node::new(Function { resources: resources.clone(), index, name: c_string(&it.name) })
        });
        Library(functions.collect())
    }
}

extern "system" fn library_desc(this: This<Library>, out: Out<LibraryDesc>) -> Code {
    out.describe(Some(LibraryDesc::new((*this).0.len())))
}

extern "system" fn function(this: This<Library>, index: u32) -> *const Node<Function> {
    Node::or_invalid((*this).0.get(index as usize))
}

struct Function {
    resources: Arc<Resources>,
    index: usize,
    name: CString,
}

impl Function {
    fn plain(&self) -> &plain::Function {
        &self.resources.plain.functions[self.index]
    }
}

members::node!(
    Function: function_desc, used_buffer, any_buffer, used_binding, any_variable, any_binding, function_parameter
);

extern "system" fn function_desc(this: &Node<Function>, out: Out<FunctionDesc>) -> Code {
    let describe = |it: &Function| FunctionDesc::new(it.plain(), &it.resources.plain, &it.name);
    out.describe(this.value.as_ref().map(describe))
}

extern "system" fn used_buffer(this: &Node<Function>, index: u32) -> *const Node<Buffer> {
    let Some(it) = &this.value else { return Node::or_invalid(None) };
    it.resources.buffer(it.plain().buffers.get(index as usize).copied())
}

extern "system" fn any_buffer(this: &Node<Function>, name: Narrow) -> *const Node<Buffer> {
    this.value.as_ref().map_or(Node::or_invalid(None), |it| it.resources.buffer_by_name(name))
}

extern "system" fn used_binding(this: &Node<Function>, index: u32, out: Out<BindDesc>) -> Code {
    guard(|| {
        let it = this.value.as_ref().ok_or(Code::FAILED)?;
        let index = it.plain().bindings.get(index as usize).ok_or(Code::INVALID_ARGUMENT)?;
        out.set(it.resources.binding(*index)?)
    })
}

extern "system" fn any_variable(this: &Node<Function>, name: Narrow) -> *const Node<Variable> {
    this.value.as_ref().map_or(std::ptr::null(), |it| it.resources.variable_by_name(name))
}

extern "system" fn any_binding(this: &Node<Function>, name: Narrow, out: Out<BindDesc>) -> Code {
    guard(|| out.set(this.value.as_ref().ok_or(Code::FAILED)?.resources.binding_by_name(name)?))
}

/// DXC describes no parameter.
enum FunctionParameter {}

members::node!(FunctionParameter: parameter_desc);

extern "system" fn function_parameter(
    _: &Node<Function>,
    _: i32,
) -> *const Node<FunctionParameter> {
    Node::or_invalid(None)
}

extern "system" fn parameter_desc(_: &Node<FunctionParameter>, _: Out<u8>) -> Code {
    Code::FAILED
}
