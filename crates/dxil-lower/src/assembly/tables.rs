//! The comment tables of a listing: features, signatures and resources.

use std::fmt::{self, Display, Formatter};

use dxil_spec::{Contents, Interpolation, Resource, SignatureElement, Signatures};

use super::Tables;

/// A heading and a width. The first column is aligned left, and the others right.
type Column = (&'static str, usize);

const RESOURCE_COLUMNS: [Column; 7] = [
    ("Name", 30),
    ("Type", 10),
    ("Format", 7),
    ("Dim", 11),
    ("ID", 7),
    ("HLSL Bind", 14),
    ("Count", 9),
];

const SIGNATURE_COLUMNS: [Column; 8] = [
    ("Name", 26),
    ("Index", 5),
    ("Mask", 6),
    ("Register", 8),
    ("Format", 7),
    ("Used", 6),
    ("Stream", 6),
    ("InterpMode", 22),
];

impl Display for Tables<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut features = self.flags.features().descriptions().peekable();
        if features.peek().is_some() {
            writeln!(f, ";\n; Note: shader requires additional functionality:")?;
            features.try_for_each(|feature| writeln!(f, ";       {feature}"))?;
        }
        if let Some(Signatures { inputs, outputs, patch_constants }) = self.signatures {
            for (title, elements) in [
                ("Input signature", inputs),
                ("Output signature", outputs),
                ("Patch constant or primitive signature", patch_constants),
            ] {
                if !elements.is_empty() {
                    table(f, title, SIGNATURE_COLUMNS, elements.iter().flat_map(signature_rows))?;
                }
            }
        }
        let mut resources: Vec<&Resource> = self.resources.iter().collect();
        resources.sort_by_key(|resource| (resource.ty.class, resource.id));
        table(f, "Resource Bindings", RESOURCE_COLUMNS, resources.into_iter().map(resource_row))?;
        writeln!(f, ";")
    }
}

fn table<const N: usize>(
    f: &mut Formatter<'_>,
    title: &str,
    columns: [Column; N],
    rows: impl Iterator<Item = [String; N]>,
) -> fmt::Result {
    writeln!(f, ";\n; {title}:\n;")?;
    let headings = columns.map(|(heading, _)| heading.to_string());
    let rules = columns.map(|(_, width)| "-".repeat(width));
    for row in [headings, rules].into_iter().chain(rows) {
        // A line break in a name would end the comment.
        let name = row[0].replace(char::is_control, " ");
        let mut line = format!("; {name:<0$}", columns[0].1);
        for (cell, (_, width)) in row.iter().zip(columns).skip(1) {
            line += &format!(" {cell:>width$}");
        }
        writeln!(f, "{}", line.trim_end())?;
    }
    Ok(())
}

fn signature_rows(element: &SignatureElement) -> impl Iterator<Item = [String; 8]> {
    let letters = |mask: u8| {
        let letter = |(bit, letter): (usize, char)| if mask & 1 << bit != 0 { letter } else { ' ' };
        "xyzw".chars().enumerate().map(letter).collect()
    };
    let interpolation = Some(element.interpolation).filter(|&it| it != Interpolation::Undefined);
    (0..).zip(&element.indices).map(move |(row, index)| {
        [
            element.name.clone(),
            index.to_string(),
            letters(element.mask()),
            element.location.map_or("N/A".into(), |start| (start.row + row).to_string()),
            element.element.to_string(),
            letters(element.placed(element.usage_mask)),
            element.stream.to_string(),
            interpolation.map_or("", Interpolation::name).into(),
        ]
    })
}

/// LLVM shows a format only for texels.
fn resource_row(resource: &Resource) -> [String; 7] {
    let is_typed = matches!(resource.ty.contents, Contents::Typed { .. });
    resource.listing_row(resource.ty.element_type().filter(|_| is_typed))
}
