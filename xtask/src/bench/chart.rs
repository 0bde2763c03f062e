//! The README's chart: one bar for each headline row, on a logarithmic scale.

use super::table::Row;

const WIDTH: f64 = 760.0;
const LABEL_WIDTH: f64 = 370.0;
const DECADE_WIDTH: f64 = 110.0;
const ROW_HEIGHT: f64 = 28.0;
const TOP: f64 = 40.0;

pub fn svg(rows: &[Row]) -> String {
    let bars: Vec<_> = rows.iter().filter_map(|row| Some((row.headline.as_ref()?, row))).collect();
    let bottom = TOP + ROW_HEIGHT * bars.len() as f64;
    let x = |speedup: f64| LABEL_WIDTH + DECADE_WIDTH * speedup.max(1.0).log10();
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{}" font-family="sans-serif" font-size="13" fill="#222">
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="22" font-weight="bold">How many times as fast dxil-incr is, on the same work</text>
"##,
        bottom + 26.0
    );
    for tick in [1.0, 10.0, 100.0, 1000.0] {
        let (x, y) = (x(tick), bottom + 16.0);
        svg += &format!("<path d=\"M{x} {TOP}V{bottom}\" stroke=\"#ccc\"/>\n");
        svg += &format!("<text x=\"{x}\" y=\"{y}\" text-anchor=\"middle\">{tick}</text>\n");
    }
    for (index, (label, row)) in bars.into_iter().enumerate() {
        let top = TOP + ROW_HEIGHT * index as f64 + 5.0;
        let (speedup, baseline, peer) = (row.speedup(), top + 14.0, row.peer);
        let colour = if peer.starts_with("DXC") { "#2b6cb0" } else { "#c05621" };
        let (end, width) = (x(speedup), x(speedup) - LABEL_WIDTH);
        svg += &format!(
            r#"<text x="{}" y="{baseline}" text-anchor="end">{label}, against {peer}</text>
<rect x="{LABEL_WIDTH}" y="{top}" width="{width:.0}" height="18" fill="{colour}"/>
<text x="{:.0}" y="{baseline}">{speedup:.1}</text>
"#,
            LABEL_WIDTH - 8.0,
            end + 6.0
        );
    }
    svg + "</svg>\n"
}
