//! Runs a plan for `EXPLAIN ANALYZE`, and reports the rows that each operator gave.

use std::sync::Arc;
use std::time::Instant;

use datafusion::logical_expr::LogicalPlan;
use datafusion::physical_plan::ExecutionPlan;

use super::step::{Step, counted, size};
use crate::{Result, Session, scan};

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
    pub(super) fn run_measured(&self, plan: &LogicalPlan) -> Result<Step> {
        let began = Instant::now();
        // Merging rebuilds the operators, so it is done here, where the ones that run can be kept.
        let plan = scan::merge_in_file_order(self.choose_operators(plan)?, self.threads())?;
        let rows =
            self.run_physical(plan.clone())?.map(|batch| Ok(batch?.num_rows())).sum::<Result<usize>>()?;
        let title =
            format!("Measured: {} in {:.3} seconds", counted(rows, "row"), began.elapsed().as_secs_f64());
        Ok(Step::new(title).above(steps(&plan)))
    }
}

fn steps(plan: &Arc<dyn ExecutionPlan>) -> Vec<Step> {
    let inputs = plan.children().into_iter().flat_map(steps).collect();
    let known = || {
        OPERATORS.iter().find(|(part, _)| plan.name().contains(part)).map(|(_, title)| (*title).to_owned())
    };
    let Some(title) = scan::scanned_table(plan).map(|table| format!("Scan {table}")).or_else(known) else {
        return inputs;
    };
    let metrics = plan.metrics().unwrap_or_default();
    let title =
        metrics.output_rows().map_or(title.clone(), |rows| format!("{title}: {}", counted(rows, "row")));
    let spilled = metrics.spilled_bytes().filter(|bytes| *bytes > 0).map(|bytes| size(bytes as u64));
    vec![Step::new(title).with("spilled", spilled.unwrap_or_default()).above(inputs)]
}
