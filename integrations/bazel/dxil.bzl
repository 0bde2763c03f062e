"""Compiles shaders with dxil-incr, through one persistent worker."""

def _dxil_shader_impl(ctx):
    output = ctx.actions.declare_file(ctx.label.name + ".dxil")

    args = ctx.actions.args()
    if ctx.attr.profile:
        args.add("-T", ctx.attr.profile)
    if ctx.attr.entry:
        args.add("-E", ctx.attr.entry)
    args.add_all(ctx.attr.defines, before_each = "-D")
    for folder in ctx.attr.includes:
        parts = [part for part in (ctx.label.workspace_root, ctx.label.package, folder) if part]
        args.add("-I", "/".join(parts))
        args.add("-I", "/".join([ctx.bin_dir.path] + parts))
    args.add_all(ctx.attr.flags)
    args.add(ctx.file.src)
    args.add("-Fo", output)

    # A worker's request is the content of this file. Without a worker the program reads it itself.
    args.use_param_file("--flagfile=%s", use_always = True)
    args.set_param_file_format("multiline")

    ctx.actions.run(
        executable = ctx.executable.compiler,
        arguments = [args],
        inputs = [ctx.file.src] + ctx.files.hdrs,
        outputs = [output],
        mnemonic = "DxilCompile",
        progress_message = "Compiling shader %{label}",
        execution_requirements = {
            "supports-workers": "1",
            "supports-multiplex-workers": "1",
            "supports-multiplex-sandboxing": "1",
            "supports-worker-cancellation": "1",
        },
    )
    return DefaultInfo(files = depset([output]))

dxil_shader = rule(
    implementation = _dxil_shader_impl,
    doc = "Compiles one HLSL or LLVM IR file to NAME.dxil.",
    attrs = {
        "src": attr.label(allow_single_file = True, mandatory = True),
        "hdrs": attr.label_list(allow_files = True, doc = "Every file that it may include."),
        "profile": attr.string(doc = "Such as cs_6_6. IR names its own."),
        "entry": attr.string(doc = "main by default."),
        "defines": attr.string_list(doc = "NAME or NAME=VALUE."),
        "includes": attr.string_list(doc = "Folders to search, from this package."),
        "flags": attr.string_list(doc = "Any other flags, one word each."),
        "compiler": attr.label(
            allow_files = True,
            executable = True,
            cfg = "exec",
            mandatory = True,
            doc = "The dxil-incr program.",
        ),
    },
)
