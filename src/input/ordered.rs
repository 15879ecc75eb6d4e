//! Maps in parallel and folds in order, with a bounded number of inputs in flight.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// Applies `map` to each input on up to `threads` threads (0 is one for each core), and hands the
/// results to `fold` in the order of the inputs, until `fold` breaks. Each thread has its own `S`.
///
/// There is no folding thread: a worker that finishes the oldest input folds whatever is ready.
/// So two cores run two threads, and results are folded while they are still in that core's cache.
pub fn map_fold<I: Send, S: Default, O: Send>(
    inputs: impl Iterator<Item = I> + Send,
    threads: usize,
    map: impl Fn(&mut S, I) -> O + Sync,
    mut fold: impl FnMut(O) -> ControlFlow<()> + Send,
) {
    let threads = if threads == 0 { cores() } else { threads };
    let pool = (threads > 1).then(|| rayon::ThreadPoolBuilder::new().num_threads(threads - 1));
    let Some(Ok(pool)) = pool.map(rayon::ThreadPoolBuilder::build) else {
        let mut state = S::default();
        let _ = inputs.map(|input| map(&mut state, input)).try_for_each(&mut fold);
        return;
    };
    let shared = Shared {
        inputs: Mutex::new(inputs.fuse().enumerate()),
        queue: Mutex::new(Queue {
            results: VecDeque::new(),
            first: 0,
            taken: 0,
            waiting: 0,
            stopped: false,
        }),
        progress: Condvar::new(),
        fold: Mutex::new(fold),
        limit: 4 * threads,
    };
    pool.in_place_scope(|scope| {
        scope.spawn_broadcast(|_, _| shared.work(&map));
        shared.work(&map);
    });
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, |cores| cores.get().min(16))
}

struct Shared<Inputs, O, Fold> {
    inputs: Mutex<Inputs>,
    queue: Mutex<Queue<O>>,
    progress: Condvar,
    fold: Mutex<Fold>,
    limit: usize,
}

struct Queue<O> {
    /// Results from number `first` on. The front stays, empty, while it is being folded.
    results: VecDeque<Option<O>>,
    first: usize,
    taken: usize,
    /// Workers that wait for room. Waking none is a system call too.
    waiting: usize,
    stopped: bool,
}

impl<I, O, Inputs, Fold> Shared<Inputs, O, Fold>
where
    Inputs: Iterator<Item = (usize, I)>,
    Fold: FnMut(O) -> ControlFlow<()>,
{
    fn work<S: Default>(&self, map: &impl Fn(&mut S, I) -> O) {
        let _release_others = StopOnPanic(&self.queue, &self.progress);
        let mut state = S::default();
        while let Some((number, input)) = self.take() {
            self.deliver(number, map(&mut state, input));
        }
    }

    fn take(&self) -> Option<(usize, I)> {
        let is_full =
            |queue: &mut Queue<O>| !queue.stopped && queue.taken - queue.first >= self.limit;
        let mut queue = lock(&self.queue);
        queue.waiting += 1;
        let mut queue = self.progress.wait_while(queue, is_full).ok()?;
        queue.waiting -= 1;
        if queue.stopped {
            return None;
        }
        queue.taken += 1;
        drop(queue);
        let input = lock(&self.inputs).next();
        if input.is_none() {
            lock(&self.queue).taken -= 1;
            self.progress.notify_all();
        }
        input
    }

    fn deliver(&self, number: usize, result: O) {
        let mut queue = lock(&self.queue);
        let slot = number - queue.first;
        if queue.results.len() <= slot {
            queue.results.resize_with(slot + 1, || None);
        }
        queue.results[slot] = Some(result);
        while !queue.stopped
            && let Some(ready) = queue.results.front_mut().and_then(Option::take)
        {
            drop(queue);
            let flow = lock(&self.fold)(ready);
            queue = lock(&self.queue);
            queue.results.pop_front();
            queue.first += 1;
            queue.stopped |= flow.is_break();
            if queue.waiting > 0 {
                self.progress.notify_all();
            }
        }
    }
}

/// Keeps a panic in one worker from leaving the others waiting for its result.
struct StopOnPanic<'a, O>(&'a Mutex<Queue<O>>, &'a Condvar);

impl<O> Drop for StopOnPanic<'_, O> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            lock(self.0).stopped = true;
            self.1.notify_all();
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_arrive_in_order_and_stop_on_request() {
        for threads in [1, 2, 7] {
            let mut seen = Vec::new();
            map_fold(
                0..5000,
                threads,
                |(): &mut (), n| n * 2,
                |n| {
                    seen.push(n);
                    if n < 4000 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
                },
            );
            assert_eq!(seen, (0..=2000).map(|n| n * 2).collect::<Vec<_>>());
        }
    }
}
