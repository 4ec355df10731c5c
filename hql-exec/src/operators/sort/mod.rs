//! Sorts a partition in one piece while it fits in memory. DataFusion's operator, which sorts each batch and
//! merges them all, is several times slower; it takes over when there are too many rows, and spills.

mod order;

use std::sync::Arc;

use arrow::array::{RecordBatch, UInt32Array};
use arrow::compute::{concat_batches, take_record_batch};
use arrow::row::{RowConverter, SortField};
use datafusion::common::Result;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_plan::sorts::sort::SortExec;
use futures::{StreamExt, TryStreamExt, stream};

use super::spill::{self, Budget};
use super::{Batches, Plan, StandIn, leave_to_stock};

/// What a row costs beside its values: its number, its index, and the place and flags of its encoded key.
const BYTES_PER_ROW: usize = 48;

/// A sort with a limit stays with the operator that keeps only the best rows.
pub(crate) fn replace_sort(plan: &Plan) -> Option<Plan> {
    let stock = Arc::new(plan.downcast_ref::<SortExec>().filter(|sort| sort.fetch().is_none())?.clone());
    let work =
        move |input, context| Ok(stream::once(sort(stock.clone(), input, context)).try_flatten().boxed());
    Some(StandIn::plan("SortExec", plan, Arc::new(work)))
}

async fn sort(
    stock: Arc<SortExec>,
    mut input: SendableRecordBatchStream,
    context: Arc<TaskContext>,
) -> Result<Batches> {
    let (mut budget, mut batches, mut count) = (Budget::new("sort", &context), Vec::new(), 0);
    while let Some(batch) = input.try_next().await? {
        let batch = spill::compact(batch)?;
        count += batch.num_rows();
        // The rows are held twice: while they are put together, and then beside their keys.
        let fits = budget.take(2 * spill::size(&batch) + BYTES_PER_ROW * batch.num_rows());
        batches.push(batch);
        if !fits || count >= u32::MAX as usize {
            drop(budget);
            return leave_to_stock(stock, stream::iter(batches).map(Ok).chain(input).boxed(), context);
        }
    }
    let rows = concat_batches(&input.schema(), &std::mem::take(&mut batches))?;
    drop(input);
    let order = UInt32Array::from(order::sorted(&encoded_keys(&stock, &rows)?));
    let memory = budget.keep(spill::size(&rows) + size_of::<u32>() * count);
    let size = context.session_config().batch_size();
    let batch = move |start| {
        let _held = &memory;
        spill::compact(take_record_batch(&rows, &order.slice(start, size.min(count - start)))?)
    };
    Ok(stream::iter((0..count).step_by(size).map(batch)).boxed())
}

fn encoded_keys(stock: &SortExec, rows: &RecordBatch) -> Result<arrow::row::Rows> {
    let (mut fields, mut columns) = (Vec::new(), Vec::new());
    for key in stock.expr() {
        let values = key.evaluate_to_sort_column(rows)?.values;
        fields.push(SortField::new_with_options(values.data_type().clone(), key.options));
        columns.push(values);
    }
    Ok(RowConverter::new(fields)?.convert_columns(&columns)?)
}
