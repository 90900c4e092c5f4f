//! Work that takes longer than a frame.

use std::thread::JoinHandle;

/// It runs once for each new key, one run at a time.
pub struct Job<K, T> {
    asked: Option<K>,
    running: Option<JoinHandle<T>>,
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
        let done = self.running.take_if(|running| running.is_finished()).and_then(|running| running.join().ok());
        if self.running.is_none() && self.asked.as_ref() != Some(&key) {
            self.asked = Some(key.clone());
            if waits {
                return Some(work(key));
            }
            self.running = Some(std::thread::spawn(move || work(key)));
        }
        done
    }
}
