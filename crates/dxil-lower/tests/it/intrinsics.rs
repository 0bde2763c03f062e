//! The intrinsics that expand to several ops, and textures of every shape.

use crate::{NATIVE_16, Shader, listing};

fn bits<const N: usize>(floats: [f32; N]) -> [u32; N] {
    floats.map(f32::to_bits)
}

#[dxil_testkit::test(Dxv, Runner)]
fn vector_maths() {
    let code = "%a = get <3 x float> 0
        %b = get <3 x float> 12
        %x = get float 0
        %y = get float 12
        %dot = call float @llvm.dx.fdot.v3f32(<3 x float> %a, <3 x float> %b)
        put float %dot
        %cross = call <3 x float> @llvm.dx.cross.v3f32(<3 x float> %a, <3 x float> %b)
        %c0 = extractelement <3 x float> %cross, i32 0
        %c1 = extractelement <3 x float> %cross, i32 1
        put float %c0
        put float %c1
        %unit = call float @llvm.dx.normalize.f32(float %y)
        put float %unit
        %lerp = call float @llvm.dx.lerp.f32(float %x, float %y, float 0.25)
        put float %lerp
        %step = call float @llvm.dx.step.f32(float %x, float %y)
        put float %step
        %clamp = call float @llvm.dx.nclamp.f32(float %y, float -1.5, float %x)
        put float %clamp
        %sign = call i32 @llvm.dx.sign.f32(float %y)
        %signf = sitofp i32 %sign to float
        put float %signf";
    let input = bits([2.0, 3.0, 5.0, -4.0, 1.0, 6.0]);
    Shader::new(code).computes(&input, &bits([25.0, 13.0, -32.0, -1.0, 0.5, 0.0, -1.5, -1.0]));
}

#[dxil_testkit::test(Dxv, Runner)]
fn integer_maths() {
    let code = "%a = get <2 x i32> 0
        %b = get <2 x i32> 8
        %long = get i64 0
        %dot = call i32 @llvm.dx.sdot.v2i32(<2 x i32> %a, <2 x i32> %b)
        put i32 %dot
        %all = call i1 @llvm.dx.all.v2i32(<2 x i32> %b)
        %any = call i1 @llvm.dx.any.v2i32(<2 x i32> %b)
        %only = xor i1 %all, %any
        %word = zext i1 %only to i32
        put i32 %word
        %count = call i64 @llvm.ctpop.i64(i64 %long)
        %low = trunc i64 %count to i32
        put i32 %low
        %clamped = call <2 x i32> @llvm.dx.uclamp.v2i32(<2 x i32> %a, <2 x i32> splat (i32 4), <2 x i32> splat (i32 9))
        %first = extractelement <2 x i32> %clamped, i32 0
        put i32 %first
        %fields = call <2 x i32> @dx.ext.op.pure.ubfe(i32 52, i32 2, i32 1, <2 x i32> %a)
        %field = extractelement <2 x i32> %fields, i32 1
        put i32 %field";
    Shader::new(code).computes(&[-2i32 as u32, 3, 7, 0], &[-14i32 as u32, 1, 33, 9, 1]);
}

#[dxil_testkit::test(Dxv)]
fn wave_ops_on_every_type() {
    for ty in ["half", "float", "double", "i16", "i32", "i64", "<2 x float>"] {
        let mut code = format!("%v0 = get {ty} 0\n");
        let names = [
            "wave.reduce.sum",
            "wave.product",
            "wave.reduce.max",
            "wave.prefix.sum",
            "wave.readlane.first",
            "quad.read.across.y",
        ];
        for (index, name) in names.iter().enumerate() {
            code += &format!("%v{} = call {ty} @llvm.dx.{name}.t({ty} %v{index})\n", index + 1);
        }
        code += &format!("put {ty} %v{}", names.len());
        Shader::new(&code).items(NATIVE_16).valid();
    }
}

#[dxil_testkit::test(Dxv)]
fn textures_of_every_shape() {
    let shapes = [(1, 1, 1), (6, 2, 1), (2, 2, 2), (7, 3, 2), (4, 3, 3), (5, 3, 3), (9, 4, 3)];
    for (kind, coordinates, axes) in shapes {
        let is_cube = matches!(kind, 5 | 9);
        let mut code = "%t = call $t @bind.t(i32 0, i32 1, i32 1, i32 0, ptr null)
            %s = call $sampler @bind.s(i32 0, i32 0, i32 1, i32 0, ptr null)
            %c = call $sampler @bind.s(i32 0, i32 1, i32 1, i32 0, ptr null)
            %at = get $at 0
            %d = get $axes 16
            %f = get float 32
            %v1 = call <4 x float> @resource.sample.t($t %t, $sampler %s, $at %at, $offsets)
            put <4 x float> %v1
            %v2 = call <4 x float> @resource.samplebias.clamp.t($t %t, $sampler %s, $at %at, float %f, $offsets, float %f)
            put <4 x float> %v2
            %v3 = call <4 x float> @resource.samplegrad.t($t %t, $sampler %s, $at %at, $axes %d, $axes %d, $offsets)
            put <4 x float> %v3
            %v4 = call float @resource.calculate.lod.t($t %t, $sampler %s, $axes %d)
            put float %v4
            %v5 = call i32 @resource.getdimensions.x.t($t %t)
            put i32 %v5\n".to_owned();
        if kind != 4 {
            code += "%v6 = call float @resource.samplecmp.t($t %t, $sampler %c, $at %at, float %f, $offsets)\nput float %v6\n";
        }
        if axes == 2 || is_cube {
            code += "%v7 = call <4 x float> @resource.gather.cmp.t($t %t, $sampler %c, $at %at, float %f, i32 1, <2 x i32> splat (i32 1))\nput <4 x float> %v7\n";
        }
        if !is_cube {
            code += &format!(
                "%texel = get <{coordinates} x i32> 0\n%v8 = call <4 x float> @resource.load.level.t($t %t, <{coordinates} x i32> %texel, i32 1, $offsets)\nput <4 x float> %v8\n"
            );
        }
        let code = (code.replace("$at", &format!("<{coordinates} x float>")))
            .replace("$axes", &format!("<{axes} x float>"))
            .replace("$offsets", &format!("<{axes} x i32> splat (i32 -8)"))
            .replace("$t", &format!(r#"target("dx.Texture", <4 x float>, 0, 0, 0, {kind})"#));
        Shader::new(&code).attributes(r#""hlsl.numthreads"="2,2,1""#).valid();
    }
}

#[dxil_testkit::test(Dxv)]
fn precise_values_lose_their_fast_math() {
    let code = "%x = get float 0
        %product = fmul fast float %x, %x
        %root = call fast float @llvm.sqrt.f32(float %product)
        %exact = call float @dx.ext.precise.f32(float %root)
        %loose = fadd fast float %exact, %x
        put float %loose";
    let listing = listing(&Shader::new(code).valid());
    for wanted in ["fmul float", "!dx.precise", "fadd fast float"] {
        assert!(listing.contains(wanted), "{wanted}\n{listing}");
    }
}
