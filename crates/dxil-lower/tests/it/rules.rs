//! Each of the validator's rules that input can break, from both sides of its limit.

use crate::{NATIVE_16, Shader, refused};

/// With `good` for each `?` in `text`, the module is valid. With `bad` it gets an error.
#[track_caller]
fn limit(text: &str, good: &str, bad: &str, message: &str) {
    crate::valid(&text.replace('?', good));
    refused(&text.replace('?', bad), message);
}

/// Code that declares `%r` of this type and binding, and goes on with `rest`.
fn with_resource(ty: &str, binding: &str, rest: &str) -> String {
    format!("%r = call $r @bind.r({binding}, ptr null)\n{rest}")
        .replace("$r", &format!("target({ty})"))
}

const AT_ONE: &str = "i32 0, i32 1, i32 1, i32 0";
const READ: &str = "%p = call ptr @pointer.r($r %r, i32 0)\n%v = load i32, ptr %p\nput i32 %v";

#[dxil_testkit::test(Dxv)]
fn thread_groups() {
    let threads = Shader::new("").attributes(r#""hlsl.numthreads"="?""#).text();
    limit(&threads, "1024,1,1", "1025,1,1", "X size 1025 outside valid range");
    limit(&threads, "1,1,64", "1,1,65", "Z size 65");
    limit(&threads, "32,32,1", "32,32,2", "Count 2048");
    limit(&threads, "1, 1, 1", "1,1", "\"hlsl.numthreads\" cannot be");
    let derivative = Shader::new(
        "%x = get float 0\n%d = call float @llvm.dx.ddx.fine.f32(float %x)\nput float %d",
    );
    let derivative = derivative.attributes(r#""hlsl.numthreads"="?""#).text();
    limit(&derivative, "4,1,1", "6,1,1", "derivatives need a thread group");
    limit(&derivative, "2,2,3", "2,3,1", "derivatives need a thread group");
}

#[dxil_testkit::test(Dxv)]
fn wave_sizes() {
    let sizes = Shader::new("").attributes(r#""hlsl.numthreads"="1,1,1" "hlsl.wavesize"="?""#);
    limit(&sizes.text(), "128,0,0", "256,0,0", "power of two from 4 to 128");
    limit(&sizes.text(), "4", "4,8,0", "needs Shader Model 6.8");
    limit(&sizes.model("6.8").text(), "4,64,64", "4,64,128", "preferred wave size");
}

#[dxil_testkit::test(Dxv)]
fn groupshared_memory() {
    let code = "%i = get i32 0\n%p = getelementptr i32, ptr addrspace(3) @g, i32 %i\n%v = atomicrmw add ptr addrspace(3) %p, i32 1 monotonic";
    let shared = Shader::new(code).items("@g = addrspace(3) global [? x i32] undef");
    limit(&shared.text(), "8192", "8193", "storage is 32772, exceeded 32768");
    refused(&shared.stage("pixel").text().replace('?', "4"), "has no thread group");
    let wide = Shader::new("%v = atomicrmw add ptr addrspace(3) @g, i64 1 monotonic")
        .items("@g = addrspace(3) global i64 undef");
    limit(&wide.model("?").text(), "6.6", "6.5", "64-bit atomic operations need Shader Model 6.6");
    Shader::new("%v = atomicrmw nand ptr addrspace(3) @g, i64 1 monotonic")
        .items(wide.items)
        .refused("nand");
}

#[dxil_testkit::test(Dxv)]
fn bindings() {
    let bound = |binding| {
        Shader::new(&format!(
            "%x = get i32 0\nput i32 %x\n{}",
            with_resource(r#""dx.RawBuffer", i32, 0, 0"#, binding, READ)
        ))
        .text()
    };
    limit(&bound("i32 0, i32 ?, i32 4, i32 0"), "1", "0", "at register 0 overlaps with resource");
    limit(&bound("i32 0, i32 1, i32 4, i32 ?"), "3", "4", "index 4 is out of bounds");
    limit(&bound("i32 0, i32 -4, i32 ?, i32 0"), "3", "5", "beyond the last register");
    limit(&bound("i32 0, i32 ?, i32 1, i32 0"), "1", "%x", "must be constants");
    let second = format!(
        "%u = call $in @implicit.in(i32 0, i32 0, i32 ?, i32 0, ptr null)\n%q = call ptr @pointer.in($in %u, i32 0)\n%w = load i32, ptr %q\nput i32 %w\n{}",
        with_resource(r#""dx.RawBuffer", i32, 0, 0"#, "i32 0, i32 2, i32 0, i32 0", READ)
    );
    limit(&Shader::new(&second).text(), "2", "3", "resource cannot be allocated");
    let heap = "%h = call $in @resource.handlefromheap.in(i32 1)\n%p = call ptr @pointer.in($in %h, i32 0)\n%v = load i32, ptr %p\nput i32 %v";
    limit(&Shader::new(heap).model("?").text(), "6.6", "6.5", "descriptor heap");
    Shader::new("%p = call ptr @pointer.out($out poison, i32 0)\nstore i32 1, ptr %p")
        .refused("nothing has assigned");
}

#[dxil_testkit::test(Dxv)]
fn resource_types() {
    let typed = |ty| Shader::new(&with_resource(ty, AT_ONE, READ)).text();
    limit(&typed(r#""dx.RawBuffer", [? x i32], 0, 0"#), "512", "513", "at most 2048 bytes");
    limit(&typed(r#""dx.CBuffer", {[? x i32]}"#), "16384", "16385", "at most 65536");
    limit(&typed(r#""dx.TypedBuffer", <? x i64>, 0, 0, 0"#), "2", "3", "four 32-bit values");
    limit(&typed(r#""dx.RawBuffer", <{i32, ?}>, 0, 0"#), "i32", "half", "multiple of 4");
    limit(&typed(r#""dx.RawBuffer", i32, 1, ?"#), "0", "1", "only a pixel shader");
    let row = "%p = call ptr @pointer.r($r %r, i32 ?)\n%v = load i32, ptr %p\nput i32 %v";
    limit(
        &Shader::new(&with_resource(r#""dx.CBuffer", {[5 x i32]}"#, AT_ONE, row)).text(),
        "28",
        "32",
        "Cbuffer access out of bound",
    );
    let store = with_resource(
        r#""dx.RawBuffer", i32, ?, 0"#,
        AT_ONE,
        "%p = call ptr @pointer.r($r %r, i32 0)\nstore i32 1, ptr %p",
    );
    limit(&Shader::new(&store).text(), "1", "0", "read-only");
    let atomic =
        "%p = call ptr @pointer.r($r %r, i32 0)\n%v = atomicrmw add ptr %p, i32 1 monotonic";
    limit(
        &Shader::new(&with_resource(r#""dx.TypedBuffer", ?, 1, 0, 0"#, AT_ONE, atomic)).text(),
        "i32",
        "<2 x i32>",
        "cannot use a typed resource",
    );
}

#[dxil_testkit::test(Dxv)]
fn counters() {
    let twice = "%a = call i32 @resource.updatecounter.r($r %r, i8 1)\n%b = call i32 @resource.updatecounter.r($r %r, i8 ?)";
    let structured =
        Shader::new(&with_resource(r#""dx.RawBuffer", i32, 1, 0"#, AT_ONE, twice)).text();
    limit(
        &structured,
        "1",
        "-1",
        "RWStructuredBuffers may increment or decrement their counters, but not both.",
    );
    refused(&structured.replace('?', "2"), "constant 1 or -1");
    Shader::new("%a = call i32 @resource.updatecounter.r($out %out, i8 1)")
        .refused("cannot use a UAV that is a RawBuffer");
}

#[dxil_testkit::test(Dxv)]
fn samples() {
    let sampled = |ty, call: &str| {
        let rest = format!(
            "%s = call $sampler @bind.s({AT_ONE}, ptr null)\n%n = get i32 0\n{call}\nput float %v"
        );
        Shader::new(&with_resource(ty, AT_ONE, &rest)).stage("pixel").text()
    };
    let floats = r#""dx.Texture", float, 0, 0, 0, 1"#;
    let offset =
        sampled(floats, "%v = call float @resource.sample.r($r %r, $sampler %s, float 0.5, i32 ?)");
    limit(&offset, "7", "8", "from -8 to 7");
    limit(&offset.replace('?', "%n").replace("6.6", "?"), "6.7", "6.6", "from -8 to 7");
    let bias =
        "%v = call float @resource.samplebias.r($r %r, $sampler %s, float 0.5, float ?, i32 0)";
    limit(&sampled(floats, bias), "-16.0", "16.0", "bias must be");
    let both =
        "%u = call float @resource.samplecmp.r($r %r, $sampler %s, float 0.5, float 0.5, i32 0)
        %v = call float @resource.?.r($r %r, $sampler %s, float %u, float 0.5, i32 0)";
    limit(&sampled(floats, both), "samplecmp", "samplelevel", "only to compare");
    let integers = "%i = call i32 @resource.sample.r($r %r, $sampler %s, float 0.5, i32 0)\n%v = bitcast i32 %i to float";
    limit(
        &sampled(r#""dx.Texture", i32, 0, 0, 0, 1"#, integers).replace("6.6", "?"),
        "6.7",
        "6.6",
        "texture of integers",
    );
    let plain = "%v = call float @resource.sample.r($r %r, $sampler %s, float 0.5, i32 0)";
    limit(&sampled(r#""dx.Texture", float, ?, 0, 0, 1"#, plain), "0", "1", "cannot use a UAV");
}

#[dxil_testkit::test(Dxv)]
fn control_flow_and_calls() {
    let spin = "br label %again\nagain:\n%v = get i32 0\nput i32 %v\n%c = icmp eq i32 %v, 0\nbr i1 ?, label %again, label %done\ndone:";
    limit(&Shader::new(spin).text(), "%c", "true", "Loop must have break");
    let calls = Shader::new("call void @f()").items("define internal void @f() {\ncall void @?()\nret void\n}\ndefine internal void @g() {\nret void\n}\ndeclare void @h()");
    limit(&calls.text(), "g", "f", "Recursion is not permitted");
    refused(&calls.text().replace('?', "h"), "only a library can call");
    Shader::new("call void @llvm.dx.unheard.of()")
        .items("declare void @llvm.dx.unheard.of()")
        .refused("Unsupported intrinsic llvm.dx.unheard.of for DXIL lowering");
}

#[dxil_testkit::test(Dxv)]
fn operands_of_ops() {
    limit(
        &Shader::new("%v = call i32 @llvm.dx.thread.id(i32 ?)\nput i32 %v").text(),
        "2",
        "3",
        "from 0 to 2",
    );
    limit(
        &Shader::new("call void @dx.ext.op.barrier(i32 80, i32 ?)").text(),
        "2",
        "6",
        "barrier's mode",
    );
    limit(
        &Shader::new("%v = call i32 @dx.ext.op.pure(i32 ?, i32 1, i32 1)\nput i32 %v").text(),
        "37",
        "9999",
        "no op 9999",
    );
    let sine =
        Shader::new("%x = get ? 0\n%v = call ? @llvm.sin.t(? %x)\nput ? %v").items(NATIVE_16);
    limit(&sine.text(), "half", "double", "Cannot create Sin operation: Invalid overload type");
}

#[test]
fn entries() {
    let text = Shader::new("").text();
    refused(&text.replace("@main()", "@main(i32 %x)"), "must take no parameters");
    refused(
        &text.replace("-compute", "-pixel"),
        "Shader stage 'cs' for entry 'main' different from specified target profile 'pixel'",
    );
    refused(&text.replace(r#""hlsl.shader"="compute""#, ""), "One and only one entry expected");
    refused(&Shader::new("").stage("mesh").text(), "hlsl.numthreads");
}
