//! Hands rows on a few at a time, and lets a cancellation through after each few.

use std::sync::Arc;

use arrow::array::RecordBatch;
use datafusion::physical_plan::coop::CooperativeExec;
use futures::{StreamExt, TryStreamExt, stream};

use super::{Plan, StandIn};

/// Enough for a vectorised comparison, and for the batch not to be put together with others again.
const ROWS: usize = 2048;

/// For the probe side of a join that compares each row with all those of its other side, and may give none.
pub(crate) fn with_pauses(input: &Plan) -> Plan {
    let pause = |batch: RecordBatch| {
        let starts = stream::iter((0..batch.num_rows()).step_by(ROWS));
        starts.map(move |start| batch.slice(start, ROWS.min(batch.num_rows() - start))).then(|few| async {
            tokio::task::yield_now().await;
            Ok(few)
        })
    };
    let stock: Plan = Arc::new(CooperativeExec::new(input.clone()));
    StandIn::plan("Pauses", &stock, Arc::new(move |input, _| Ok(input.map_ok(pause).try_flatten().boxed())))
}
