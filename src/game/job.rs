//! Work that takes longer than a frame.

use bevy::app::TaskPoolOptions;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task, TaskPool};

/// Loading a level takes seconds, and must not hold up the overlays and shaders that share its pool.
pub fn pool_options() -> TaskPoolOptions {
    let mut options = TaskPoolOptions::default();
    options.async_compute.min_threads = 3;
    options
}

pub fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Task<T> {
    AsyncComputeTaskPool::get_or_init(TaskPool::default).spawn(async move { work() })
}

/// It runs once for each new key, one run at a time.
pub struct Job<K, T> {
    asked: Option<K>,
    running: Option<Task<T>>,
}

impl<K, T> Default for Job<K, T> {
    fn default() -> Self {
        Self { asked: None, running: None }
    }
}

impl<K: PartialEq + Clone + Send + 'static, T: Send + 'static> Job<K, T> {
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Gives a result once, as it becomes ready, or with `waits` at once.
    pub fn poll(&mut self, key: K, waits: bool, work: impl FnOnce(K) -> T + Send + 'static) -> Option<T> {
        let done = self.running.as_mut().and_then(check_ready);
        self.running.take_if(|_| done.is_some());
        if self.running.is_none() && self.asked.as_ref() != Some(&key) {
            self.asked = Some(key.clone());
            if waits {
                return Some(work(key));
            }
            self.running = Some(spawn(move || work(key)));
        }
        done
    }
}
