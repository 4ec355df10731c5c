//! Cuts a scan's files into pieces of work.

use std::ops::Range;

use datafusion::datasource::listing::PartitionedFile;
use datafusion::datasource::physical_plan::FileGroup;

use super::source::TableSource;

/// Opening a file takes about as long as reading this many bytes.
const COST_OF_OPENING: u64 = 32 << 10;

/// Less work than this is one thread's, which keeps its rows in order through any query.
const SMALL_INPUT: u64 = 2 << 20;

/// Splits are small enough that threads finish together, and large enough that starting one costs nothing.
const SPLITS_PER_THREAD: u64 = 16;
const SPLIT_SIZES: Range<u64> = 1 << 20..8 << 20;

/// A remote file is cut every so many bytes, however many threads there are: each split costs a request.
pub(super) const REMOTE_SPLIT: u64 = 64 << 20;

/// A cluster's tasks take no work from each other, so their shares must be nearly equal.
const SPLITS_PER_TASK: u64 = 32;
const LARGEST_SPLIT_OF_TASK: u64 = 128 << 20;

/// A piece of work: the rows that start in a range of one of the listed files.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub file: usize,
    pub range: Range<u64>,
}

impl Piece {
    fn cost(&self) -> u64 {
        self.range.end - self.range.start + COST_OF_OPENING
    }
}

/// Every file in order, in pieces of about `size` bytes where it can be split.
pub(super) fn cut(source: &TableSource, size: u64) -> impl Iterator<Item = Piece> {
    source.listing.files.iter().enumerate().flat_map(move |(number, file)| {
        let format = &source.listing.layouts[file.layout].format;
        let size = if file.location.is_remote() { REMOTE_SPLIT } else { size };
        let can_split = file.length > size
            && source.rows_per_file.is_none()
            && format.is_splittable(file.location.name());
        let step = if can_split { size } else { file.length };
        file.parts().flat_map(move |Range { start, end }| {
            let starts = (0..(end - start).div_ceil(step)).map(move |piece| start + piece * step);
            starts.map(move |start| Piece { file: number, range: start..end.min(start + step) })
        })
    })
}

/// A group of pieces for each thread. A thread that runs out takes from the others.
pub(super) fn for_threads(source: &TableSource, threads: usize) -> Vec<FileGroup> {
    let size = split_size(source, threads);
    let pieces: Vec<_> = cut(source, size.unwrap_or(u64::MAX)).collect();
    let mut groups = vec![FileGroup::default(); size.map_or(1, |_| threads.min(pieces.len()))];
    let share = pieces.len().div_ceil(groups.len());
    for (number, piece) in pieces.into_iter().enumerate() {
        groups[number / share].push(task(source, piece));
    }
    groups
}

/// Many small groups, which give the rows in file order when they are read one after another.
pub(super) fn in_order(source: &TableSource, threads: usize) -> Vec<FileGroup> {
    let size = split_size(source, threads).unwrap_or(u64::MAX);
    let (mut groups, mut group, mut cost) = (Vec::new(), FileGroup::default(), 0);
    for piece in cut(source, size) {
        if cost >= size {
            groups.push(std::mem::take(&mut group));
            cost = 0;
        }
        cost += piece.cost();
        group.push(task(source, piece));
    }
    groups.push(group);
    groups
}

/// At most `tasks` groups of equal cost, and none much below `task_size`. One after another, they give the
/// rows in file order.
pub(super) fn for_tasks(source: &TableSource, tasks: usize, task_size: u64) -> Vec<FileGroup> {
    let tasks = cost(source).div_ceil(task_size.max(1)).clamp(1, tasks as u64);
    let size = (source.listing.bytes() / (tasks * SPLITS_PER_TASK))
        .max(task_size / 2)
        .clamp(1, LARGEST_SPLIT_OF_TASK);
    let pieces: Vec<_> = cut(source, size).collect();
    let share = pieces.iter().map(Piece::cost).sum::<u64>().div_ceil(tasks);
    let (mut groups, mut before) = (vec![FileGroup::default(); tasks as usize], 0);
    for piece in pieces {
        let middle = before + piece.cost() / 2;
        before += piece.cost();
        groups[(middle / share) as usize].push(task(source, piece));
    }
    groups.retain(|group| !group.is_empty());
    groups.resize_with(groups.len().max(1), FileGroup::default);
    groups
}

fn cost(source: &TableSource) -> u64 {
    source.listing.bytes() + source.listing.files.len() as u64 * COST_OF_OPENING
}

/// `None` where one thread does it all.
fn split_size(source: &TableSource, threads: usize) -> Option<u64> {
    let cost = cost(source);
    let size = (cost / (threads as u64 * SPLITS_PER_THREAD)).clamp(SPLIT_SIZES.start, SPLIT_SIZES.end);
    (threads > 1 && cost > SMALL_INPUT).then_some(size)
}

pub(super) fn task(source: &TableSource, piece: Piece) -> PartitionedFile {
    let file = &source.listing.files[piece.file];
    PartitionedFile::new(file.location.name(), file.length).with_extension(piece)
}
