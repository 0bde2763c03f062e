//! Loads, stores and atomics on each kind of buffer.

use dxil_testkit::job::{Binding, Buffer, Class, Format, Job, Resource, Scalar};

use crate::{MODELS, NATIVE_16, Shader, listing};

const COUNTING: [u32; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

#[dxil_testkit::test(Dxv, Runner)]
fn long_vectors_and_64_bit_values_split_as_each_model_needs() {
    let code = "%v = get <6 x i32> 4
        %w = get <3 x i64> 32
        %sum = add <3 x i64> %w, splat (i64 4294967297)
        %a = call ptr @pointer.out($out %out, i32 0)
        store <6 x i32> %v, ptr %a
        %b = getelementptr i8, ptr %a, i32 24
        store <3 x i64> %sum, ptr %b";
    for model in MODELS {
        Shader::new(code)
            .model(model)
            .computes(&COUNTING, &[1, 2, 3, 4, 5, 6, 9, 10, 11, 12, 13, 14]);
    }
}

#[dxil_testkit::test(Dxv, Runner)]
fn doubles_survive_being_split_into_words() {
    let code = "%d = get double 0
        %twice = fmul double %d, 2.0
        %p = call ptr @pointer.out($out %out, i32 0)
        store double %twice, ptr %p";
    for model in ["6.0", "6.6"] {
        Shader::new(code).model(model).computes(&[5, 0x3ff0_0000], &[5, 0x4000_0000]);
    }
}

#[dxil_testkit::test(Dxv, Runner)]
fn bytes_and_halves_of_words() {
    let code = "%at = get i32 4
        %byte = get i8 %at
        %half = get i16 2
        %wide = sext i8 %byte to i32
        put i32 %wide
        put i32 -1
        %p = call ptr @pointer.out($out %out, i32 4)
        %q = getelementptr i8, ptr %p, i32 %at
        store i8 %byte, ptr %q
        %r = getelementptr i8, ptr %p, i32 2
        store i16 %half, ptr %r";
    Shader::new(code).computes(&[0x1234_8678, 1], &[0xffff_ff86, 0x1234_86ff]);
}

#[dxil_testkit::test(Dxv, Runner)]
fn whole_structs_are_copied_between_structured_buffers() {
    let items = "%S = type <{ i32, [2 x <2 x float>], i32 }>";
    let code = r#"%from = call target("dx.RawBuffer", %S, 0, 0) @bind.s(i32 0, i32 0, i32 1, i32 0, ptr null)
        %to = call target("dx.RawBuffer", %S, 1, 0) @bind.t(i32 0, i32 0, i32 1, i32 0, ptr null)
        %a = call ptr @pointer.s(target("dx.RawBuffer", %S, 0, 0) %from, i32 1)
        %b = call ptr @pointer.t(target("dx.RawBuffer", %S, 1, 0) %to, i32 0)
        call void @llvm.memcpy.p0.p0.i32(ptr %b, ptr %a, i32 24, i1 false)
        %c = call ptr @pointer.s(target("dx.RawBuffer", %S, 0, 0) %from, i32 0)
        %s = load %S, ptr %c
        %d = call ptr @pointer.t(target("dx.RawBuffer", %S, 1, 0) %to, i32 1)
        store %S %s, ptr %d"#;
    let input = COUNTING.map(|it| 0x4000_0000 + it);
    let output = [&input[6..12], &input[..6]].concat();
    for model in ["6.0", "6.6"] {
        Shader::new(code).items(items).model(model).computes(&input, &output);
    }
}

#[dxil_testkit::test(Dxv, Runner)]
fn constant_buffers_take_any_offset() {
    let items = r#"%C = type { [16 x i32] }"#;
    let code = r#"%cb = call target("dx.CBuffer", %C) @bind.c(i32 0, i32 0, i32 1, i32 0, ptr null)
        %base = call ptr addrspace(2) @resource.getbasepointer.c(target("dx.CBuffer", %C) %cb)
        %two = get i32 8
        %row = getelementptr [16 x i8], ptr addrspace(2) %base, i32 %two, i32 12
        %across = load <2 x i32>, ptr addrspace(2) %row
        %x = extractelement <2 x i32> %across, i32 0
        %y = extractelement <2 x i32> %across, i32 1
        put i32 %x
        put i32 %y
        %lane = getelementptr [12 x i8], ptr addrspace(2) %base, i32 %two
        %z = load i32, ptr addrspace(2) %lane
        put i32 %z
        %odd = getelementptr i8, ptr addrspace(2) %base, i32 28
        %long = load i64, ptr addrspace(2) %odd
        %high = lshr i64 %long, 32
        %word = trunc i64 %high to i32
        put i32 %word
        %r = call {i32, i32, i32, i32} @resource.load.cbufferrow.4.c(target("dx.CBuffer", %C) %cb, i32 1)
        %w = extractvalue {i32, i32, i32, i32} %r, 1
        put i32 %w"#;
    for model in ["6.0", "6.6"] {
        Shader::new(code).items(items).model(model).computes(&COUNTING, &[11, 12, 6, 8, 5]);
    }
}

#[dxil_testkit::test(Dxv)]
fn rows_and_handles_are_loaded_once_and_masks_fit_their_uses() {
    let code = r#"%cb = call target("dx.CBuffer", {<4 x float>}) @bind.c(i32 0, i32 0, i32 1, i32 0, ptr null)
        %base = call ptr addrspace(2) @resource.getbasepointer.c(target("dx.CBuffer", {<4 x float>}) %cb)
        %x = load float, ptr addrspace(2) %base
        put float %x
        %at = getelementptr i8, ptr addrspace(2) %base, i32 8
        %z = load float, ptr addrspace(2) %at
        put float %z
        %v = get <4 x i32> 0
        %y = extractelement <4 x i32> %v, i32 1
        put i32 %y"#;
    let listing = listing(&Shader::new(code).valid());
    assert_eq!(listing.matches("; CBufferLoadLegacy").count(), 1, "{listing}");
    assert_eq!(listing.matches("; AnnotateHandle").count(), 3, "{listing}");
    assert!(listing.contains("i32 0, i32 undef, i8 3, i32 4)"), "{listing}");
}

#[dxil_testkit::test(Dxv, Runner)]
fn typed_buffers_store_single_components() {
    let code = r#"%t = call target("dx.TypedBuffer", <4 x i32>, 1, 0, 0) @bind.t(i32 0, i32 1, i32 1, i32 0, ptr null)
        %first = call ptr @pointer.t(target("dx.TypedBuffer", <4 x i32>, 1, 0, 0) %t, i32 0)
        %second = call ptr @pointer.t(target("dx.TypedBuffer", <4 x i32>, 1, 0, 0) %t, i32 1)
        %two = get i32 8
        %fixed = getelementptr i8, ptr %first, i32 4
        %chosen = getelementptr i32, ptr %second, i32 %two
        %old = load i32, ptr %chosen
        store i32 %old, ptr %fixed
        store i32 77, ptr %chosen"#;
    let bytes = |words: &[u32]| words.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>();
    let format = Format { scalar: Scalar::U32, channels: 4 };
    let typed = Resource::Buffer(Buffer { bytes: bytes(&COUNTING[..8]), format, counter: 0 });
    let bindings = vec![
        Binding::new(Class::Uav, 0, 1, typed),
        Binding::new(Class::Srv, 0, 0, Resource::words(&COUNTING)),
    ];
    for model in ["6.0", "6.6"] {
        let job = Job::dispatch(&Shader::new(code).model(model).valid(), [1; 3], bindings.clone());
        assert_eq!(
            dxil_testkit::run(&job).unwrap().bindings[0].bytes,
            bytes(&[0, 6, 2, 3, 4, 5, 77, 7])
        );
    }
}

#[dxil_testkit::test(Dxv)]
fn typed_elements_of_every_width() {
    for element in ["half", "<3 x i16>", "<2 x float>", "i64", "<2 x double>"] {
        let code = r#"%t = call target("dx.TypedBuffer", T, 1, 0, 1) @bind.t(i32 0, i32 1, i32 1, i32 0, ptr null)
            %r = call {T, i1} @resource.load.typedbuffer.t(target("dx.TypedBuffer", T, 1, 0, 1) %t, i32 0)
            %v = extractvalue {T, i1} %r, 0
            %mapped = extractvalue {T, i1} %r, 1
            %at = zext i1 %mapped to i32
            call void @resource.store.typedbuffer.t(target("dx.TypedBuffer", T, 1, 0, 1) %t, i32 %at, T %v)"#;
        let code =
            code.replace("T,", &format!("{element},")).replace("T %v", &format!("{element} %v"));
        for model in ["6.2", "6.6"] {
            Shader::new(&code).items(NATIVE_16).model(model).valid();
        }
    }
}

#[dxil_testkit::test(Dxv, Runner)]
fn atomics_on_buffers_and_groupshared_memory() {
    let items = "@shared = addrspace(3) global [2 x float] undef";
    let code = "put i32 10
        %p = call ptr @pointer.out($out %out, i32 0)
        %a = atomicrmw sub ptr %p, i32 3 monotonic
        put i32 %a
        %b = call i32 @dx.ext.atomic.b(ptr %p, i32 7, i32 9)
        put i32 %b
        %c = cmpxchg ptr %p, i32 9, i32 20 monotonic monotonic
        %swapped = extractvalue {i32, i1} %c, 1
        %word = zext i1 %swapped to i32
        put i32 %word
        %at = get i32 4
        %s = getelementptr float, ptr addrspace(3) @shared, i32 %at
        store float 1.0, ptr addrspace(3) %s
        %d = call float @dx.ext.atomic.cmpxchg.d(ptr addrspace(3) %s, float 1.0, float 2.0)
        put float %d
        %e = load float, ptr addrspace(3) %s
        put float %e";
    for model in ["6.0", "6.6"] {
        Shader::new(code)
            .items(items)
            .model(model)
            .computes(&COUNTING, &[20, 10, 7, 1, 0x3f80_0000, 0x4000_0000]);
    }
}

#[dxil_testkit::test(Dxv, Runner)]
fn halves_keep_their_two_bytes_without_native_types() {
    let code = "%h = get <2 x half> 0
        %high = extractelement <2 x half> %h, i32 1
        %wide = fpext half %high to float
        put float %wide
        put half %high";
    Shader::new(code).computes(&[0x4200_3c00], &[3f32.to_bits(), 0x4200]);
}

#[dxil_testkit::test(Dxv, Runner)]
fn a_packed_member_straddles_two_words() {
    let code = r#"%b = call target("dx.RawBuffer", <{i16, i32, i16}>, 0, 0) @bind.s(i32 0, i32 0, i32 1, i32 0, ptr null)
        %element = call ptr @pointer.s(target("dx.RawBuffer", <{i16, i32, i16}>, 0, 0) %b, i32 0)
        %member = getelementptr i8, ptr %element, i32 2
        %v = load i32, ptr %member
        put i32 %v"#;
    Shader::new(code).items(NATIVE_16).computes(&[0x2222_1111, 0x4444_3333], &[0x3333_2222]);
    Shader::new(code).refused("at this offset");
}

#[dxil_testkit::test(Dxv, Runner)]
fn a_64_bit_value_between_multiples_of_eight_moves_as_words() {
    let code = "%from = call ptr @pointer.in($in %in, i32 12)
        %v = load i64, ptr %from, align 4
        %to = call ptr @pointer.out($out %out, i32 4)
        store i64 %v, ptr %to, align 4";
    Shader::new(code).computes(&COUNTING, &[0, 3, 4, 0]);
}
