//! Maps in parallel and folds in order, with a bounded number of inputs in flight.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use rayon::ThreadPoolBuilder;

const MAX_CORES: usize = 16;
/// How many inputs, for each thread, may have been taken and not yet folded.
const IN_FLIGHT_PER_THREAD: usize = 4;

/// Applies `map` to each input on up to `threads` threads (0 is one for each core), and hands the
/// results to `fold` in the order of the inputs, until `fold` breaks. Each thread has its own `S`.
///
/// There is no folding thread: a worker that finishes the oldest input folds whatever is ready.
/// So two cores run two threads, and results are folded while they are still in that core's cache.
pub fn map_fold<I: Send, S: Default, O: Send>(
    inputs: impl Iterator<Item = I> + Send,
    threads: usize,
    map: impl Fn(&mut S, I) -> O + Sync,
    fold: impl FnMut(O) -> ControlFlow<()> + Send,
) {
    let threads = if threads == 0 { cores() } else { threads };
    if threads == 1 {
        map_fold_on_this_thread(inputs, map, fold);
        return;
    }
    let job = MapFoldJob {
        inputs: Mutex::new(inputs.fuse().enumerate()),
        queue: Mutex::new(ResultQueue::new()),
        has_room: Condvar::new(),
        fold: Mutex::new(fold),
        max_in_flight: IN_FLIGHT_PER_THREAD * threads,
    };
    run_on_threads(threads, &|| job.work(&map));
}

/// How many threads are worth running.
pub fn cores() -> usize {
    match std::thread::available_parallelism() {
        Ok(cores) => cores.get().min(MAX_CORES),
        Err(_) => 1,
    }
}

/// Runs `work` on this thread, and on `threads - 1` others if they can be had.
#[inline(never)]
fn run_on_threads(threads: usize, work: &(dyn Fn() + Sync)) {
    let Ok(pool) = ThreadPoolBuilder::new().num_threads(threads - 1).build() else {
        work();
        return;
    };
    pool.in_place_scope(|scope| {
        scope.spawn_broadcast(|_, _| work());
        work();
    });
}

fn map_fold_on_this_thread<I, S: Default, O>(
    inputs: impl Iterator<Item = I>,
    map: impl Fn(&mut S, I) -> O,
    mut fold: impl FnMut(O) -> ControlFlow<()>,
) {
    let mut state = S::default();
    for input in inputs {
        let result = map(&mut state, input);
        let flow = fold(result);
        if flow.is_break() {
            break;
        }
    }
}

/// What the workers share.
struct MapFoldJob<Inputs, O, Fold> {
    /// Gives each input with its number, from 0.
    inputs: Mutex<Inputs>,
    queue: Mutex<ResultQueue<O>>,
    /// Signalled when fewer inputs are in flight, or the job has stopped.
    has_room: Condvar,
    fold: Mutex<Fold>,
    max_in_flight: usize,
}

/// The results that wait for their turn to be folded.
struct ResultQueue<O> {
    /// A slot for each result from number `folded` on. The front slot stays, empty, while its
    /// result is being folded, which keeps other workers from folding out of turn.
    slots: VecDeque<Option<O>>,
    /// How many results have been folded.
    folded: usize,
    /// How many inputs have been taken.
    taken: usize,
    /// How many workers wait for room. They are counted because waking none is a system call too.
    waiting: usize,
    is_stopped: bool,
}

impl<O> ResultQueue<O> {
    fn new() -> Self {
        Self { slots: VecDeque::new(), folded: 0, taken: 0, waiting: 0, is_stopped: false }
    }

    fn in_flight(&self) -> usize {
        self.taken - self.folded
    }

    fn put(&mut self, number: usize, result: O) {
        let slot = number - self.folded;
        if self.slots.len() <= slot {
            self.slots.resize_with(slot + 1, || None);
        }
        self.slots[slot] = Some(result);
    }

    /// Takes the oldest result, if it is there and no other worker is folding.
    fn start_fold(&mut self) -> Option<O> {
        if self.is_stopped {
            return None;
        }
        self.slots.front_mut()?.take()
    }

    fn finish_fold(&mut self, flow: ControlFlow<()>) {
        self.slots.pop_front();
        self.folded += 1;
        if flow.is_break() {
            self.is_stopped = true;
        }
    }
}

impl<I, O, Inputs, Fold> MapFoldJob<Inputs, O, Fold>
where
    Inputs: Iterator<Item = (usize, I)>,
    Fold: FnMut(O) -> ControlFlow<()>,
{
    /// One worker's whole part in the job.
    fn work<S: Default>(&self, map: &impl Fn(&mut S, I) -> O) {
        let _guard = StopOnPanic { queue: &self.queue, has_room: &self.has_room };
        let mut state = S::default();
        while let Some((number, input)) = self.next_input() {
            let result = map(&mut state, input);
            self.deliver(number, result);
        }
    }

    /// Waits for room, and takes the next input and its number. `None` if the job is over.
    fn next_input(&self) -> Option<(usize, I)> {
        let must_wait = |queue: &mut ResultQueue<O>| {
            !queue.is_stopped && queue.in_flight() >= self.max_in_flight
        };
        let mut queue = lock(&self.queue);
        queue.waiting += 1;
        let mut queue = self.has_room.wait_while(queue, must_wait).ok()?;
        queue.waiting -= 1;
        if queue.is_stopped {
            return None;
        }
        queue.taken += 1;
        // Getting an input may read a file, and the others must be able to deliver meanwhile.
        drop(queue);
        let input = lock(&self.inputs).next();
        if input.is_none() {
            lock(&self.queue).taken -= 1;
            self.has_room.notify_all();
        }
        input
    }

    /// Queues a result, and folds all those whose turn has come.
    fn deliver(&self, number: usize, result: O) {
        let mut queue = lock(&self.queue);
        queue.put(number, result);
        while let Some(oldest) = queue.start_fold() {
            drop(queue);
            let flow = lock(&self.fold)(oldest);
            queue = lock(&self.queue);
            queue.finish_fold(flow);
            if queue.waiting > 0 {
                self.has_room.notify_all();
            }
        }
    }
}

/// Keeps a panic in one worker from leaving the others waiting for its result.
struct StopOnPanic<'a, O> {
    queue: &'a Mutex<ResultQueue<O>>,
    has_room: &'a Condvar,
}

impl<O> Drop for StopOnPanic<'_, O> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            lock(self.queue).is_stopped = true;
            self.has_room.notify_all();
        }
    }
}

/// Locks `mutex`, even if a thread has panicked while it held it.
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
