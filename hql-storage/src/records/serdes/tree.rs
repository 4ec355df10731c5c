//! An array taken apart by its Hive type, once for a batch, so that its rows can be written one by one.

use std::ops::Range;

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::buffer::NullBuffer;
use arrow::datatypes::Int8Type;
use hql_parser::{Column, HiveType};

pub(super) struct Tree<'a, Leaf> {
    nulls: Option<NullBuffer>,
    pub shape: Shape<'a, Leaf>,
}

pub(super) enum Shape<'a, Leaf> {
    Leaf(Leaf),
    Array(Offsets<'a>, Box<Tree<'a, Leaf>>),
    Map(Offsets<'a>, Box<[Tree<'a, Leaf>; 2]>),
    Struct(&'a [Column], Vec<Tree<'a, Leaf>>),
    Union(&'a [i8], Vec<Tree<'a, Leaf>>),
}

pub(super) struct Offsets<'a>(&'a [i32]);

impl Offsets<'_> {
    /// The items or entries of a row.
    pub fn of(&self, row: usize) -> Range<usize> {
        self.0[row] as usize..self.0[row + 1] as usize
    }
}

/// Prepares the values of a primitive type.
type MakeLeaf<'a, 'f, Leaf> = &'f dyn Fn(&'a ArrayRef, &'a HiveType) -> Leaf;

impl<'a, Leaf> Tree<'a, Leaf> {
    pub fn new(array: &'a ArrayRef, data_type: &'a HiveType, leaf: MakeLeaf<'a, '_, Leaf>) -> Self {
        let child = |array, data_type| Self::new(array, data_type, leaf);
        let shape = match data_type {
            HiveType::Array(item) => {
                let list = array.as_list::<i32>();
                Shape::Array(Offsets(list.value_offsets()), child(list.values(), item).into())
            }
            HiveType::Map(key, value) => {
                let map = array.as_map();
                Shape::Map(
                    Offsets(map.value_offsets()),
                    [child(map.keys(), key), child(map.values(), value)].into(),
                )
            }
            HiveType::Struct(fields) => Self::row(array.as_struct().columns(), fields, leaf).shape,
            HiveType::Union(choices) => {
                let arrays = array.as_struct().columns();
                let values = arrays[1..].iter().zip(choices).map(|(array, choice)| child(array, choice));
                Shape::Union(arrays[0].as_primitive::<Int8Type>().values(), values.collect())
            }
            _ => Shape::Leaf(leaf(array, data_type)),
        };
        Self { nulls: array.logical_nulls(), shape }
    }

    /// The columns of a batch, as one struct.
    pub fn row(arrays: &'a [ArrayRef], columns: &'a [Column], leaf: MakeLeaf<'a, '_, Leaf>) -> Self {
        let fields =
            arrays.iter().zip(columns).map(|(array, column)| Self::new(array, &column.data_type, leaf));
        Self { nulls: None, shape: Shape::Struct(columns, fields.collect()) }
    }

    #[inline]
    pub fn is_null(&self, row: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row))
    }
}
