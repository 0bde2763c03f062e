//! A library as HLSL.

use std::fmt::{self, Formatter};

use super::{Entry, Function, Library, Step};

impl Library {
    pub fn to_hlsl(&self) -> String {
        fmt::from_fn(|f| self.write_hlsl(f)).to_string()
    }

    fn write_hlsl(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let spare: String = (0..self.spare_fields).map(|n| format!(" float spare{n};")).collect();
        writeln!(f, "// {}\nstruct Sample {{ float value;{spare} }};", self.comment)?;
        for (n, register) in self.registers.iter().enumerate() {
            writeln!(f, "StructuredBuffer<Sample> In{n} : register(t{register});")?;
        }
        writeln!(f, "RWStructuredBuffer<float> Out : register(u0);")?;
        writeln!(f, "cbuffer Settings : register(b0) {{ float Gain; }};")?;
        let table = self.table.map(|it| it.to_string()).join(", ");
        writeln!(f, "static const float Table[4] = {{ {table} }};")?;
        self.helpers.iter().try_for_each(|it| self.hlsl_function(f, "static", it))?;
        self.exports.iter().try_for_each(|it| self.hlsl_function(f, "export", it))?;
        for Entry { name, stage, helper } in &self.entries {
            write!(f, "\n[shader(\"{stage}\")] ")?;
            let (parameter, index) = match *stage {
                "compute" => ("uint i : SV_GroupIndex", "i"),
                _ => ("", "0u"),
            };
            if *stage == "compute" {
                write!(f, "[numthreads({}, 1, 1)] ", self.threads)?;
            }
            let helper = &self.helpers[*helper].name;
            writeln!(
                f,
                "void {name}({parameter}) {{ Out[{index}] = {helper}(Gain, 2.0f, {index}); }}"
            )?;
        }
        Ok(())
    }

    fn hlsl_function(
        &self,
        f: &mut Formatter<'_>,
        linkage: &str,
        function: &Function,
    ) -> fmt::Result {
        writeln!(f, "\n{linkage} float {}(float a, float b, uint i) {{", function.name)?;
        for step in &function.steps {
            match *step {
                Step::Scale(by) => writeln!(f, "  a = a * {by}.0f + b;"),
                Step::Maths(name) => writeln!(f, "  a = {name}(a);"),
                Step::Hash(by) => writeln!(f, "  a += (float)((i * {by}u) >> 7);"),
                Step::Dot => writeln!(f, "  a = dot(float2(a, b), float2(3.0f, 5.0f));"),
                Step::Branch(limit) => writeln!(f, "  [branch] if (a > {limit}.0f) a = a / b;"),
                Step::Loop => writeln!(f, "  {{ uint n = 0; [loop] do a *= b; while (++n < i); }}"),
                Step::Call(n) => writeln!(f, "  a = {}(a, b, i);", self.helpers[n].name),
                Step::Load(n) => writeln!(f, "  a += In{n}[i].value;"),
                Step::Store => writeln!(f, "  Out[i] = a;"),
                Step::Gain => writeln!(f, "  a *= Gain;"),
                Step::Table => writeln!(f, "  a += Table[i & 3];"),
                Step::Widen => writeln!(f, "  a = (float)((double)a * (double)b);"),
            }?;
        }
        writeln!(f, "  return a * {}.0f;\n}}", function.constant)
    }
}
