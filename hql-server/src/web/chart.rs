//! Bar charts as SVG. Sizes are attributes, since the content policy allows no inline style.

use maud::{Markup, html};

/// With fewer bars than this, they do not widen to fill the chart.
pub(super) const LEAST_SLOTS: usize = 8;

/// The colours of bars, as classes.
pub(super) const USUAL: &str = "bar";
pub(super) const WARNING: &str = "bar honey";
pub(super) const ALARM: &str = "bar red";

pub(super) struct Bar {
    pub value: u64,
    /// Shown when the pointer is over it.
    pub label: String,
    pub colour: &'static str,
}

/// Upright bars on a scale that ends at the tallest, with a dashed line at `level`.
pub(super) fn bars(description: &str, bars: &[Bar], level: Option<u64>) -> Markup {
    let most = bars.iter().map(|bar| bar.value).max().unwrap_or(0);
    let slots = bars.len().max(LEAST_SLOTS);
    html! {
        svg viewBox={ "0 0 " (slots) " 100" } preserveAspectRatio="none" role="img" aria-label=(description) {
            @for (index, bar) in bars.iter().enumerate() {
                @let height = percent(bar.value, most);
                g {
                    title { (bar.label) }
                    rect.track x=(index) width="1" height="100" {}
                    rect class=(bar.colour) x={ (index) ".1" } y=(100.0 - height) width="0.8" height=(height) {}
                }
            }
            @if let Some(level) = level.filter(|level| (1..=most).contains(level)) {
                @let y = 100.0 - percent(level, most);
                line x2=(slots) y1=(y) y2=(y) {}
            }
        }
    }
}

/// One level bar, for a row of a list.
pub(super) fn meter(value: u64, most: u64, colour: &str) -> Markup {
    html! {
        svg.meter aria-hidden="true" {
            rect.track width="100%" height="100%" {}
            rect class=(colour) width={ (percent(value, most)) "%" } height="100%" {}
        }
    }
}

pub(super) fn legend(entries: &[(&str, &str)]) -> Markup {
    html! {
        .legend.end {
            @for (colour, meaning) in entries {
                span { svg aria-hidden="true" { rect class=(colour) width="10" height="10" {} } (meaning) }
            }
        }
    }
}

/// Anything but zero stays visible.
fn percent(value: u64, most: u64) -> f32 {
    if value == 0 { 0.0 } else { (100.0 * value as f32 / most as f32).clamp(1.0, 100.0) }
}
