//! Work that is shared among threads, though its input and its results must keep their order.

use rayon::prelude::*;

/// How many items are fetched at once for each thread.
const ITEMS_PER_THREAD: usize = 4;

/// Runs `work` on each item, on all threads, and gives the results to `take` in order, up to its first error.
///
/// Fetching later items and taking earlier results go on beside the work, and few of either are held at a time.
pub(crate) fn in_order<I: Send, T: Send, E: Send>(
    items: impl Iterator<Item = I> + Send,
    work: impl Fn(I) -> T + Sync,
    mut take: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<(), E> {
    let mut items = items.fuse();
    let count = ITEMS_PER_THREAD * rayon::current_num_threads();
    let mut fetch = || Vec::from_iter(items.by_ref().take(count));
    rayon::scope(|_| {
        let mut waiting = fetch();
        let mut done = Vec::new();
        while !(waiting.is_empty() && done.is_empty()) {
            let (fetched, results) = rayon::join(
                || done.into_iter().try_for_each(&mut take).map(|()| fetch()),
                || waiting.into_par_iter().with_max_len(1).map(&work).collect(),
            );
            waiting = fetched?;
            done = results;
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_in_order_up_to_the_first_error() {
        for (count, expected) in [(0, Ok(())), (777, Ok(())), (u64::MAX, Err(2000))] {
            let mut taken = Vec::new();
            let take = |even| if even < 2000 { Ok(even) } else { Err(even) }.map(|even| taken.push(even));
            assert_eq!(in_order(0..count, |item| item * 2, take), expected);
            assert_eq!(taken, Vec::from_iter((0..count.min(1000)).map(|item| item * 2)));
        }
    }
}
