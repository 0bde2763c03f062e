//! The layouts of LLVM 3.7's debug info nodes.

/// The class and fields of the node with this record code. Its first operand says whether it is
/// distinct, and the fields follow.
///
/// A field is an unsigned number unless marked: `!` metadata, `?` a flag, `-` a signed number, and
/// `=` metadata that cannot be null.
pub(crate) fn layout(code: u32) -> Option<(&'static str, &'static str)> {
    Some(match code {
        7 => ("DILocation", "line column =scope !inlinedAt"),
        13 => ("DISubrange", "count -lowerBound"),
        14 => ("DIEnumerator", "-value !name"),
        15 => ("DIBasicType", "tag !name size align encoding"),
        16 => ("DIFile", "!filename !directory"),
        17 => (
            "DIDerivedType",
            "tag !name !file line !scope !baseType size align offset flags !extraData",
        ),
        18 => (
            "DICompositeType",
            "tag !name !file line !scope !baseType size align offset flags !elements runtimeLang \
             !vtableHolder !templateParams !identifier",
        ),
        19 => ("DISubroutineType", "flags !types"),
        20 => (
            "DICompileUnit",
            "language !file !producer ?isOptimized !flags runtimeVersion !splitDebugFilename \
             emissionKind !enums !retainedTypes !subprograms !globals !imports dwoId",
        ),
        21 => (
            "DISubprogram",
            "!scope !name !linkageName !file line !type ?isLocal ?isDefinition scopeLine \
             !containingType virtuality virtualIndex flags ?isOptimized !function !templateParams \
             !declaration !variables",
        ),
        22 => ("DILexicalBlock", "!scope !file line column"),
        23 => ("DILexicalBlockFile", "!scope !file discriminator"),
        24 => ("DINamespace", "!scope !file !name line"),
        25 => ("DITemplateTypeParameter", "!name !type"),
        26 => ("DITemplateValueParameter", "tag !name !type !value"),
        27 => (
            "DIGlobalVariable",
            "!scope !name !linkageName !file line !type ?isLocal ?isDefinition !variable \
             !declaration",
        ),
        28 => ("DILocalVariable", "tag !scope !name !file line !type arg flags"),
        29 => ("DIExpression", ""),
        31 => ("DIImportedEntity", "tag !scope !entity line !name"),
        _ => return None,
    })
}
