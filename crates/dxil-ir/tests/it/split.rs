use dxil_ir::text::{ItemKind::*, split};

#[test]
fn items_tile_the_text() {
    let items = [
        (Setting, "; a { comment\ntarget triple = \"dxil\""),
        (Type, " %t = type { i32,\n target(\"dx.Padding\", 4) }"),
        (Global, "\n@a = global ptr @b,\n  align 4"),
        (Function, "\ndefine { i32 } @\"f}\"() !x !{} {\n ; }\n /* } */ ret { i32 } { i32 1 }\n}"),
        (Declaration, "declare void @g()"),
        (Ignored, "\n$c = comdat any"),
        (AttributeGroup, "\r\nattributes #0 = { \"a\"=\"}\" }"),
        (NamedMetadata, "\n!n = !{!0}"),
        (MetadataNode, "\n!0 = !{i32 1"),
        (Unclosed, "\ndefine void @open() {\n  ret void"),
        (Function, "\ndefine void @closed() {\n  ret void\n}"),
        (Unknown, "\nnonsense here"),
        (Global, "\n@one = global i32 1"),
        (Declaration, " declare void @beside()"),
        (Function, "\ndefine void @wrapped(i32 %a, {\n i32 } %b) {\n  ret void\n}"),
        (Declaration, "\ndeclare void @continued()\n  nounwind"),
        (MetadataNode, "\n!1 = !{}"),
        (Ignored, " ; the end\n"),
    ];
    let text: String = items.iter().map(|(_, text)| *text).collect();
    assert_eq!(split(&text).map(|item| (item.kind, item.text)).collect::<Vec<_>>(), items);
}
