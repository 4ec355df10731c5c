//! Runs a plan for `EXPLAIN ANALYZE`, and reports the rows that each operator gave.

use std::sync::Arc;
use std::time::Instant;

use datafusion::physical_plan::ExecutionPlan;
use serde::{Deserialize, Serialize};

use super::step::{Step, counted, size};
use crate::engine::Batches;
use crate::optimizer::Optimized;
use crate::{Result, Session, scan};

pub(super) type Plan = Arc<dyn ExecutionPlan>;

/// The operators worth a line, by a part of their names. The others move rows between threads or compute columns.
const OPERATORS: &[(&str, &str)] = &[
    ("Join", "Join"),
    ("Filter", "Filter"),
    ("Aggregate", "Group"),
    ("Group", "Group"),
    ("Window", "Window"),
    ("SortExec", "Sort"),
    ("GlobalLimit", "Limit"),
    ("Union", "Union all"),
    ("Unnest", "Explode"),
    ("Shared", "Shared"),
];

impl Session {
    /// The rows are counted and dropped, so a write changes nothing.
    pub(super) fn run_measured(&self, plan: &Optimized) -> Result<Step> {
        let began = Instant::now();
        // Merging rebuilds the operators, so it is done here, where the ones that run can be kept.
        let plan = scan::merge_in_file_order(self.choose_operators(plan)?, self.threads())?;
        let title = measured(self.run_physical(plan.clone())?, began)?;
        Ok(Step::new(title).above(steps(&plan, &mut measure(&plan).into_iter(), &mut |_| None)))
    }
}

/// Counts the rows of a plan that `began` a while ago.
pub(super) fn measured(batches: Batches, began: Instant) -> Result<String> {
    let rows = batches.map(|batch| Ok(batch?.num_rows())).sum::<Result<usize>>()?;
    Ok(format!("Measured: {} in {:.3} seconds", counted(rows, "row"), began.elapsed().as_secs_f64()))
}

/// What an operator did.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Measure {
    rows: Option<usize>,
    spilled: usize,
}

impl Measure {
    /// Counts in what the same operator did in another task.
    pub fn add(&mut self, other: Self) {
        self.rows = self.rows.into_iter().chain(other.rows).reduce(usize::saturating_add);
        self.spilled += other.spilled;
    }
}

/// For each operator that is worth a line, after those of its inputs.
pub(crate) fn measure(plan: &Plan) -> Vec<Measure> {
    let own = title(plan).map(|_| {
        let metrics = plan.metrics().unwrap_or_default();
        Measure { rows: metrics.output_rows(), spilled: metrics.spilled_bytes().unwrap_or(0) }
    });
    plan.children().into_iter().flat_map(measure).chain(own).collect()
}

fn title(plan: &Plan) -> Option<String> {
    let known = || {
        OPERATORS.iter().find(|(part, _)| plan.name().contains(part)).map(|(_, title)| (*title).to_owned())
    };
    scan::scanned_table(plan).map(|table| format!("Scan {table}")).or_else(known)
}

/// `special` draws the operators that it knows better.
pub(super) fn steps(
    plan: &Plan,
    measures: &mut dyn Iterator<Item = Measure>,
    special: &mut dyn FnMut(&Plan) -> Option<Step>,
) -> Vec<Step> {
    if let Some(step) = special(plan) {
        return vec![step];
    }
    let inputs = plan.children().into_iter().flat_map(|input| steps(input, measures, special)).collect();
    let Some(title) = title(plan) else { return inputs };
    let Measure { rows, spilled } = measures.next().unwrap_or_default();
    let title = rows.map_or(title.clone(), |rows| format!("{title}: {}", counted(rows, "row")));
    let spilled = (spilled > 0).then(|| size(spilled as u64));
    vec![Step::new(title).with("spilled", spilled.unwrap_or_default()).above(inputs)]
}
