//! The leaf through which a stage reads the rows of another.

use std::fmt;
use std::sync::Arc;

use arrow::compute::SortOptions;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::common::{Constraint, Constraints, Result, internal_err};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::{
    AcrossPartitions, ConstExpr, EquivalenceProperties, PhysicalExpr, PhysicalSortExpr,
};
use datafusion::physical_plan::coop::make_cooperative;
use datafusion::physical_plan::execution_plan::{Boundedness, EmissionType};
use datafusion::physical_plan::metrics::ExecutionPlanMetricsSet;
use datafusion::physical_plan::{DisplayAs, DisplayFormatType, ExecutionPlan, Partitioning, PlanProperties};
use futures::{StreamExt, TryStreamExt};
use serde::{Deserialize, Serialize};

use super::{Fragment, Inputs, Item, Packer, Plan, Unpacker, bale};
use crate::operators::{SharedRows, output};

#[derive(Clone)]
pub(super) enum Origin {
    Stage(Arc<Fragment>),
    /// The last stage of a job of its own.
    Shared(Arc<Fragment>, Arc<SharedRows>),
    /// On a worker: an index among its stage's inputs.
    Fetched {
        number: usize,
        is_baled: bool,
        inputs: Arc<dyn Inputs>,
    },
}

pub(crate) struct InputExec {
    origin: Origin,
    properties: Arc<PlanProperties>,
}

impl InputExec {
    pub(super) fn plan(properties: Arc<PlanProperties>, origin: Origin) -> Plan {
        Arc::new(Self { origin, properties })
    }

    /// The stage that it reads, in the session that has cut the plan.
    pub fn stage(&self) -> Option<&Fragment> {
        match &self.origin {
            Origin::Stage(stage) | Origin::Shared(stage, _) => Some(stage),
            Origin::Fetched { .. } => None,
        }
    }
}

impl ExecutionPlan for InputExec {
    fn name(&self) -> &str {
        "InputExec"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Plan> {
        vec![]
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn with_new_children(self: Arc<Self>, _: Vec<Plan>) -> Result<Plan> {
        Ok(self)
    }

    fn execute(&self, partition: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let Origin::Fetched { number, is_baled, inputs } = &self.origin else {
            return internal_err!("only a worker reads the rows of another stage");
        };
        let (schema, read) =
            (self.schema(), |schema| inputs.read(*number, partition, schema).err_into().boxed());
        let batches = match is_baled {
            true => bale::open(read(bale::SCHEMA.clone()), schema),
            false => read(schema),
        };
        let metrics = ExecutionPlanMetricsSet::new();
        Ok(make_cooperative(output(self.schema(), batches, &context, &metrics, partition)))
    }
}

impl DisplayAs for InputExec {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for InputExec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// An input, with all that the planner knew of its rows. The operators above may have left out a sort for it.
#[derive(Serialize, Deserialize)]
pub(super) struct PackedInput {
    number: usize,
    is_baled: bool,
    schema: Item,
    partitions: usize,
    hashed_by: Option<Vec<Item>>,
    /// Each key with whether it descends and whether NULLs come first.
    orderings: Vec<Vec<(Item, bool, bool)>>,
    equals: Vec<Vec<Item>>,
    /// Each with whether it is the same in all partitions, and its value if that is known.
    constants: Vec<(Item, bool, Option<Item>)>,
    /// Columns that tell the rows apart, with whether they are never NULL.
    unique: Vec<(Vec<usize>, bool)>,
}

impl PackedInput {
    pub fn new(plan: &Plan, input: &InputExec, packer: &Packer) -> Result<Self> {
        let (known, partitioning) = (&input.properties.eq_properties, &input.properties.partitioning);
        let key = |key: &PhysicalSortExpr| {
            Ok((packer.expr(&key.expr)?, key.options.descending, key.options.nulls_first))
        };
        let constant = |ConstExpr { expr, across_partitions }| {
            let (is_uniform, value) = match across_partitions {
                AcrossPartitions::Heterogeneous => (false, None),
                AcrossPartitions::Uniform(value) => (true, value),
            };
            Ok((packer.expr(&expr)?, is_uniform, value.map(|value| packer.value(value)).transpose()?))
        };
        let unique = |constraint: &Constraint| match constraint.clone() {
            Constraint::PrimaryKey(columns) => (columns, true),
            Constraint::Unique(columns) => (columns, false),
        };
        Ok(Self {
            number: packer.input(plan, input.origin.clone()),
            is_baled: input.stage().is_some_and(|stage| bale::suits(stage.keys.as_ref())),
            schema: packer.schema(known.schema())?,
            partitions: partitioning.partition_count(),
            hashed_by: match partitioning {
                Partitioning::Hash(keys, _) => Some(packer.exprs(keys)?),
                _ => None,
            },
            orderings: known
                .oeq_class()
                .iter()
                .map(|keys| keys.iter().map(key).collect())
                .collect::<Result<_>>()?,
            equals: known.eq_group().iter().map(|class| packer.exprs(class.iter())).collect::<Result<_>>()?,
            constants: known.constants().into_iter().map(constant).collect::<Result<_>>()?,
            unique: known.constraints().iter().map(unique).collect(),
        })
    }

    pub fn unpack(self, unpacker: &Unpacker) -> Result<Plan> {
        let schema = unpacker.schema(self.schema)?;
        let unique = self.unique.into_iter().map(|(columns, is_primary)| match is_primary {
            true => Constraint::PrimaryKey(columns),
            false => Constraint::Unique(columns),
        });
        let mut known = EquivalenceProperties::new(schema.clone())
            .with_constraints(Constraints::new_unverified(unique.collect()));
        for class in self.equals {
            for pair in unpacker.exprs(&class, &schema)?.windows(2) {
                known.add_equal_conditions(pair[0].clone(), pair[1].clone())?;
            }
        }
        for (constant, is_uniform, value) in self.constants {
            let value = value.map(|value| unpacker.value(value)).transpose()?;
            let across =
                if is_uniform { AcrossPartitions::Uniform(value) } else { AcrossPartitions::Heterogeneous };
            known.add_constants([ConstExpr::new(unpacker.expr(constant, &schema)?, across)])?;
        }
        let key = |(expr, descending, nulls_first)| {
            Ok(PhysicalSortExpr::new(unpacker.expr(expr, &schema)?, SortOptions { descending, nulls_first }))
        };
        for keys in self.orderings {
            known.add_ordering(keys.into_iter().map(key).collect::<Result<Vec<_>>>()?);
        }
        let partitioning = match self.hashed_by {
            Some(keys) => Partitioning::Hash(unpacker.exprs(&keys, &schema)?, self.partitions),
            None => Partitioning::UnknownPartitioning(self.partitions),
        };
        let properties = PlanProperties::new(known, partitioning, EmissionType::Both, Boundedness::Bounded);
        let (number, is_baled, inputs) = (self.number, self.is_baled, unpacker.task.inputs.clone());
        Ok(InputExec::plan(Arc::new(properties), Origin::Fetched { number, is_baled, inputs }))
    }
}
