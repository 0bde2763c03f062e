//! Neovim, set up by the manual's lines, uses each feature of the language server as a user would.

use std::path::Path;
use std::{env, fs};

use dxil_testkit::Tool;
use expect_test::{Expect, expect};

use crate::project::{PROGRAM, Project, Run};

const SHADER: &str = r#"#include "common.hlsli"
RWStructuredBuffer<float> Out;
[numthreads(8, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
#if QUALITY == 2
    float taps = 9;
#else
    float taps = 1;
#endif
    /* é😀 */ Out[id] = shade(sun, taps) * TWICE(exposure);
}
"#;

const HEADER: &str = "#define TWICE(x) ((x) * 2)
struct Light { float3 direction; float power; };
cbuffer Frame : register(b1) { float2 size; float exposure; Light sun; };
float shade(Light light, float taps) { return light.power / taps * QUALITY; }
";

const HELPERS: &str = r#"
local function await(what, test) assert(vim.wait(100000, test, 5), "no " .. what) end
local function say(...) io.stdout:write(table.concat({ ... }, " ") .. "\n") end
local function open(path)
  vim.cmd.edit(path)
  await("server", function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
end
local function at(word) vim.fn.cursor(1, 1) assert(vim.fn.search(word, "c") > 0, word) end
local function list(run)
  local items
  run({ on_list = function(found) items = found.items end })
  await("list", function() return items end)
  return items
end
local function popup(run)
  run()
  await("popup", function() return #vim.api.nvim_list_wins() > 1 end)
  local window = vim.api.nvim_list_wins()[2]
  local lines = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true)
  say(table.concat(vim.tbl_filter(function(it) return it ~= "" and not it:find("^```") end, lines), " | "))
  vim.api.nvim_win_close(window, true)
end
local function diagnostic(words)
  local function find()
    return vim.iter(vim.diagnostic.get(0)):find(function(it) return it.message:find(words, 1, true) end)
  end
  await(words, find)
  local it = find()
  say(vim.api.nvim_buf_get_text(0, it.lnum, it.col, it.end_lnum, it.end_col, {})[1] .. ":", it.message)
end
vim.o.columns = 200
"#;

/// Runs `script` after the manual's first `blocks` of Lua.
fn check(blocks: usize, script: &str, expected: Expect) {
    let page = fs::read_to_string(dxil_testkit::checkout().join("docs/editor.md")).unwrap();
    let lua = page.split("```lua\n").skip(1).take(blocks).filter_map(|it| it.split("```").next());
    let project = Project::with(&[
        ("init.lua", &String::from_iter(lua)),
        ("script.lua", &format!("{HELPERS}{script}")),
        (".git/HEAD", ""),
        ("shaders/shaders.cfg", "blur.hlsl -T cs -D QUALITY={1,2}"),
        ("shaders/blur.hlsl", SHADER),
        (if blocks > 1 { "include/common.hlsli" } else { "shaders/common.hlsli" }, HEADER),
    ]);
    let mut neovim = project.tool(Tool::Neovim.path());
    let ours = Path::new(PROGRAM).with_file_name("");
    let path =
        env::join_paths([ours].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())));
    neovim
        .env("PATH", path.unwrap())
        .env("HOME", project.path(""))
        .env("XDG_STATE_HOME", project.path(""));
    neovim.args(["--headless", "--clean", "-u", "init.lua", "-l", "script.lua"]);
    expected.assert_eq(&Run::of(&mut neovim).succeeds().text());
}

#[dxil_testkit::test(Neovim)]
fn diagnostics_follow_unsaved_edits() {
    let script = r#"
open("shaders/blur.hlsl")
vim.cmd("%s/sun, taps/sun, tap/")
diagnostic("unknown name")
vim.cmd("%s/sun, tap/sun, taps/")
await("end to it", function() return #vim.diagnostic.get(0) == 0 end)
vim.fn.append(2, '[RootSignature("UAV(u0)")]')
diagnostic("Root Signature")
open("shaders/common.hlsli")
vim.fn.append("$", "void unreached() { sun.colour; }")
diagnostic("colour")
"#;
    check(
        1,
        script,
        expect![[r#"
        tap: unknown name `tap`
        did you mean `taps`?
        RootSignature("UAV(u0)"): CBV register 1 in space 0 does not have a binding in the Root Signature (resource `Frame`)
        colour: unknown member of `Light`: `colour`
    "#]],
    );
}

#[dxil_testkit::test(Neovim)]
fn definition_references_outline_and_rename() {
    let script = r#"
local function place(it) say(vim.fs.basename(it.filename), it.lnum, it.col) end
open("shaders/blur.hlsl")
at("shade")
vim.tbl_map(place, list(function(options) vim.lsp.buf.references(nil, options) end))
vim.lsp.buf.definition()
await("jump", function() return vim.fn.expand("%:t") == "common.hlsli" end)
say(vim.fn.line("."), vim.fn.expand("<cword>"))
open("shaders/common.hlsli")
vim.tbl_map(function(it) say(it.text) end, list(vim.lsp.buf.document_symbol))
at("exposure")
vim.lsp.buf.rename("gain")
await("rename", function() return vim.fn.search("gain", "n") > 0 end)
vim.cmd.buffer("blur.hlsl")
say(vim.fn.getline(10))
"#;
    check(
        1,
        script,
        expect![[r#"
        blur.hlsl 10 28
        common.hlsli 4 7
        4 shade
        [Constant] TWICE
        [Struct] Light
        [Field] direction
        [Field] power
        [Struct] Frame
        [Field] size
        [Field] exposure
        [Field] sun
        [Function] shade
            /* é😀 */ Out[id] = shade(sun, taps) * TWICE(gain);
    "#]],
    );
}

#[dxil_testkit::test(Neovim)]
fn hover_signature_help_and_completion() {
    let script = r#"
open("shaders/blur.hlsl")
for _, word in ipairs({ "exposure", "Out\\[", "TWICE" }) do at(word) popup(vim.lsp.buf.hover) end
at("taps)")
popup(vim.lsp.buf.signature_help)
-- Neovim completes only in insert mode.
vim.lsp.completion.enable(true, vim.lsp.get_clients()[1].id, 0)
vim.o.completeopt = "menuone"
vim.keymap.set("i", "<F2>", function()
  vim.lsp.completion.get()
  await("menu", function() return #vim.fn.complete_info().items > 0 end)
end)
vim.api.nvim_feedkeys(vim.keycode("oif (sun.po<F2><C-y><Esc>"), "x", false)
say(vim.trim(vim.fn.getline(".")))
"#;
    check(
        1,
        script,
        expect![[r#"
        float exposure | Offset 8 (`c0.z`) in `Frame`, size 4 | `register(b1, space0)`
        RWStructuredBuffer<float> Out | `register(u0, space0)`, chosen by the compiler
        #define TWICE(x) ((x) * 2) | Expands to | ((exposure) * 2)
        float shade(Light light, float taps)
        if (sun.power
    "#]],
    );
}

#[dxil_testkit::test(Neovim)]
fn a_permutation_is_chosen_and_its_skipped_arm_is_marked() {
    let script = r#"
local function skipped(line)
  await("mark", function()
    vim.cmd.redraw()
    return #(vim.lsp.semantic_tokens.get_at_pos(0, line - 1, 4) or {}) > 0
  end)
  say(vim.lsp.semantic_tokens.get_at_pos(0, line - 1, 4)[1].type, vim.fn.getline(line))
end
open("shaders/blur.hlsl")
skipped(6)
vim.ui.select = function(items, options, choose) say(options.format_item(items[1])) choose(items[1]) end
vim.lsp.buf.code_action()
skipped(8)
open("include/common.hlsli")
at("QUALITY")
popup(vim.lsp.buf.hover)
"#;
    check(
        2,
        script,
        expect![[r#"
        comment     float taps = 9;
        Check as blur.hlsl -T cs_6_5 -E main -D QUALITY=2
        comment     float taps = 1;
        #define QUALITY 2 | Expands to | 2 | Defined by the compiler or by `-D`
    "#]],
    );
}
