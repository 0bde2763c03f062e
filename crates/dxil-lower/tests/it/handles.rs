//! Bindings, arrays of resources, heaps, and handles that control flow chooses.

use dxil_container::read::Container;
use dxil_testkit::job::{Binding, Class, Job, Resource};

use crate::{MODELS, Shader, listing};

/// Runs with `[n]` at register `tn` and at heap index `n`, but for `t0`, which holds `[choice]`.
fn chosen(shader: Shader<'_>, choice: u32) -> u32 {
    let mut bindings = vec![Binding::new(Class::Uav, 0, 0, Resource::words(&[0]))];
    bindings.extend((0..6).map(|n| {
        Binding::new(Class::Srv, 0, n, Resource::words(&[if n == 0 { choice } else { n }]))
    }));
    let outcome = dxil_testkit::run(&Job::dispatch(&shader.valid(), [1; 3], bindings)).unwrap();
    u32::from_le_bytes(outcome.bindings[0].bytes[..].try_into().unwrap())
}

const READ_CHOSEN: &str = "%p = call ptr @pointer.in($in %chosen, i32 0)
    %v = load i32, ptr %p
    put i32 %v";

#[dxil_testkit::test(Dxv, Runner)]
fn a_phi_chooses_between_resources_and_elements() {
    let code = format!(
        "%n = get i32 0
        %single = call $in @bind.in(i32 0, i32 1, i32 1, i32 0, ptr null)
        switch i32 %n, label %other [i32 0, label %join  i32 1, label %first]
      first:
        %a = call $in @bind.in(i32 0, i32 2, i32 4, i32 0, ptr null)
        br label %join
      other:
        %b = call $in @bind.in(i32 0, i32 2, i32 4, i32 %n, ptr null)
        br label %join
      join:
        %chosen = phi $in [%single, %entry], [%a, %first], [%b, %other]
        {READ_CHOSEN}"
    );
    for model in ["6.0", "6.6"] {
        assert_eq!([0, 1, 3].map(|it| chosen(Shader::new(&code).model(model), it)), [1, 2, 5]);
    }
}

#[dxil_testkit::test(Dxv, Runner)]
fn a_local_array_of_handles_is_indexed_at_run_time() {
    let code = format!(
        "%array = alloca [2 x $in]
        %a = call $in @bind.in(i32 0, i32 4, i32 1, i32 0, ptr null)
        %b = call $in @bind.in(i32 0, i32 2, i32 1, i32 0, ptr null)
        store $in %a, ptr %array
        %second = getelementptr $in, ptr %array, i32 1
        store $in %b, ptr %second
        %n = get i32 0
        %at = getelementptr $in, ptr %array, i32 %n
        %chosen = load $in, ptr %at
        {READ_CHOSEN}"
    );
    assert_eq!([0, 1].map(|it| chosen(Shader::new(&code), it)), [4, 2]);
}

#[dxil_testkit::test(Dxv)]
fn a_texture_and_its_sampler_are_both_chosen() {
    let code = r#"%n = get i32 0
        %c = icmp eq i32 %n, 0
        %d = icmp eq i32 %n, 5
        %t1 = call $texture @bind.t(i32 0, i32 1, i32 1, i32 0, ptr null)
        %t2 = call $texture @bind.t(i32 0, i32 2, i32 1, i32 0, ptr null)
        %s1 = call $sampler @bind.s(i32 0, i32 1, i32 1, i32 0, ptr null)
        %s2 = call $sampler @resource.handlefromheap.s(i32 %n)
        %t = select i1 %c, $texture %t1, $texture %t2
        %s = select i1 %d, $sampler %s1, $sampler %s2
        %v = call float @resource.samplelevel.t($texture %t, $sampler %s, <2 x float> zeroinitializer, float 0.0, <2 x i32> zeroinitializer)
        put float %v"#;
    let code = code.replace("$texture", r#"target("dx.Texture", float, 0, 0, 0, 2)"#);
    assert_eq!(listing(&Shader::new(&code).valid()).matches("; SampleLevel").count(), 4);
}

#[dxil_testkit::test(Dxv)]
fn an_index_stays_non_uniform_through_arithmetic() {
    let code = format!(
        "%n = get i32 0
        %marked = call i32 @resource.nonuniformindex(i32 %n)
        %index = mul i32 %marked, 3
        %chosen = call $in @bind.in(i32 1, i32 2, i32 0, i32 %index, ptr null)
        {READ_CHOSEN}"
    );
    for model in MODELS {
        let listing = listing(&Shader::new(&code).model(model).valid());
        assert_eq!(listing.matches("i1 true)  ; CreateHandle").count(), 1, "{listing}");
    }
}

#[dxil_testkit::test(Dxv)]
fn implicit_bindings_fill_the_lowest_gaps_in_their_order() {
    let declare = |name: &str, how: &str| {
        format!(
            "%{name} = call $in @{how}, i32 0, ptr null)\n%p{name} = call ptr @pointer.in($in %{name}, i32 0)\n%v{name} = load i32, ptr %p{name}\nput i32 %v{name}\n"
        )
    };
    let code = [
        declare("tail", "implicit.in(i32 1, i32 0, i32 0"),
        declare("last", "implicit.in(i32 7, i32 0, i32 1"),
        declare("fixed", "bind.in(i32 0, i32 2, i32 1"),
        declare("wide", "implicit.in(i32 0, i32 0, i32 3"),
        declare("small", "implicit.in(i32 2, i32 0, i32 1"),
        declare("spaced", "implicit.in(i32 3, i32 4, i32 1"),
    ];
    let container = Shader::new(&code.concat()).valid();
    let state = Container::parse(&container).unwrap().pipeline_state().unwrap().unwrap();
    let ranges: Vec<_> = state.bindings.iter().map(|it| (it.space, it.lower, it.upper)).collect();
    assert_eq!(
        ranges,
        [(0, 0, 0), (0, 1, 1), (0, 2, 2), (0, 3, 5), (0, 6, u32::MAX), (4, 0, 0), (0, 0, 0)]
    );
}

#[dxil_testkit::test(Dxv)]
fn declarations_say_what_types_do_not() {
    let code = r#"%t = call target("dx.Texture", float, 1, 0, 0, 2) @bind.t(i32 0, i32 1, i32 1, i32 0, ptr null, i32 3)
        %b = call target("dx.CBuffer", {i32, float}) @bind.b(i32 0, i32 1, i32 1, i32 0, ptr null, i32 16)
        %h = call target("dx.RawBuffer", i32, 1, 0) @resource.handlefromheap.h(i32 4)
        %n = call i32 @resource.updatecounter.h(target("dx.RawBuffer", i32, 1, 0) %h, i8 1)
        %base = call ptr addrspace(2) @resource.getbasepointer.b(target("dx.CBuffer", {i32, float}) %b)
        %at = getelementptr i8, ptr addrspace(2) %base, i32 4
        %v = load float, ptr addrspace(2) %at
        %p = call ptr @pointer.t(target("dx.Texture", float, 1, 0, 0, 2) %t, <2 x i32> zeroinitializer)
        store float %v, ptr %p"#;
    let listing = listing(&Shader::new(code).valid());
    for wanted in
        ["globallycoherent RWTexture2D<UNormF32>", "resource: TBuffer", "stride=4, counter"]
    {
        assert!(listing.contains(wanted), "{wanted}\n{listing}");
    }
}
