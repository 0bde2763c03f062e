//! `dxil-run LIBVULKAN`: reads jobs from standard input, runs each on the CPU, and replies on
//! standard output. dxil-spirv turns DXIL into SPIR-V, and lavapipe runs that.
//!
//! Both libraries may crash on bad input. `dxil_testkit::run` starts this program, sets its
//! environment, and survives that.

mod convert;
mod descriptors;
mod draw;
mod format;
mod gpu;
#[allow(dead_code, reason = "shared with dxil-testkit")]
#[path = "../../dxil-testkit/src/job.rs"]
mod job;
mod rays;
mod resources;
mod scene;

use std::io::{stdin, stdout};

use anyhow::{Context, Result, bail};
use ash::vk;
use nanoserde::{DeBin, SerBin};

use crate::convert::Program;
use crate::gpu::{Frame, Gpu};
use crate::job::{Job, Outcome, Reply, Work, receive_bytes, send_bytes};
use crate::resources::{Image, Resources};

fn main() -> Result<()> {
    let loader = std::env::args_os().nth(1).context("usage: dxil-run LIBVULKAN")?;
    let gpu = Gpu::open(&loader)?;
    while let Ok(job) = receive_bytes(&mut stdin()) {
        let job = Job::deserialize_bin(&job)?;
        let reply = match &job.work {
            Work::Translate => convert::warnings(&job).map(Reply::Translated),
            _ => run(&gpu, &job).map(Reply::Done),
        };
        let reply = reply.unwrap_or_else(|error| Reply::Failed(format!("{error:#}")));
        send_bytes(&mut stdout(), &reply.serialize_bin())?;
    }
    Ok(())
}

fn run(gpu: &Gpu, job: &Job) -> Result<Outcome> {
    let program = convert::convert(job)?;
    send_bytes(&mut stdout(), &Reply::Converted.serialize_bin())?;

    let frame = Frame::begin(gpu)?;
    let mut resources = Resources::new(&frame, &job.bindings, program.has_64_bit_images());
    let bind_point = match job.work {
        Work::Draw(_) => vk::PipelineBindPoint::GRAPHICS,
        Work::Rays(_) => vk::PipelineBindPoint::RAY_TRACING_KHR,
        _ => vk::PipelineBindPoint::COMPUTE,
    };
    let layout = descriptors::bind(&frame, &program.ranges, &mut resources, bind_point)?;
    let targets = match &job.work {
        Work::Dispatch(groups) => dispatch(&frame, &program, layout, *groups).map(|()| vec![])?,
        Work::Draw(draw) => draw::draw(&frame, &program, layout, draw)?,
        Work::Rays(rays) => rays::dispatch(&frame, &program, layout, rays).map(|()| vec![])?,
        Work::Translate => Vec::new(),
    };
    for image in resources.images().chain(&targets) {
        image.download(&frame);
    }
    frame.submit()?;
    let target = targets.iter().flat_map(Image::bytes).collect();
    Ok(Outcome { bindings: resources.contents(), target })
}

fn dispatch(
    frame: &Frame,
    program: &Program,
    layout: vk::PipelineLayout,
    [x, y, z]: [u32; 3],
) -> Result<()> {
    let [shader] = &program.shaders[..] else { bail!("a dispatch takes one shader") };
    if shader.stage != vk::ShaderStageFlags::COMPUTE {
        bail!("a dispatch takes a compute shader");
    }
    let info = vk::ComputePipelineCreateInfo::default().stage(frame.stage(shader)?).layout(layout);
    unsafe {
        let made = frame.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
        frame.bind_pipeline(vk::PipelineBindPoint::COMPUTE, made)?;
        frame.device.cmd_dispatch(frame.commands, x, y, z);
    }
    Ok(())
}
