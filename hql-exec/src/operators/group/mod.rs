//! `GROUP BY` on all cores, in two stages: each thread groups its rows, and their states are then merged.
//!
//! A lone id is looked up in an array ([`dense`]). Other integers, dates, decimals and short strings are
//! packed into one 128-bit number ([`keys`], [`table`]). Any other keys are hashed ([`general`]).
//!
//! The first stage may give a group more than once: it hands its groups on when they outgrow the cache or
//! the memory. When the last stage's groups outgrow the memory, DataFusion's operator takes over and spills.

mod dense;
mod general;
mod keys;
mod numbering;
mod run;
mod states;
mod table;

use std::sync::Arc;

use datafusion::physical_plan::InputOrderMode;
use datafusion::physical_plan::aggregates::{AggregateExec, AggregateMode};

pub(crate) use self::numbering::Numbering;
use self::run::Run;
use super::{Plan, StandIn};

/// Takes the place of DataFusion's operator, if that is one of two stages, and has keys in no order.
pub(crate) fn replace_grouping(plan: &Plan) -> Option<Plan> {
    let stock = plan.downcast_ref::<AggregateExec>()?;
    let is_stage = match stock.mode() {
        AggregateMode::Partial => true,
        AggregateMode::Final | AggregateMode::FinalPartitioned => !stock.group_expr().has_grouping_set(),
        _ => false,
    };
    let suits = is_stage
        && !stock.group_expr().is_empty()
        && *stock.input_order_mode() == InputOrderMode::Linear
        && stock.limit_options().is_none()
        && stock
            .aggr_expr()
            .iter()
            .all(|call| call.groups_accumulator_supported() && call.order_bys().is_empty());
    let stock = suits.then(|| Arc::new(stock.clone()))?;
    Some(StandIn::plan(
        "GroupExec",
        plan,
        Arc::new(move |input, context| Run::start(stock.clone(), input, context)),
    ))
}
