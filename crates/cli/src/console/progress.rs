//! A progress bar for long jobs.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressStyle};
use rkbs::{Observer, Progress};

const DELAY: Duration = Duration::from_millis(500);
const PERIOD: Duration = Duration::from_millis(100);
const STEPS: f64 = 1000.0;

/// Where a classifier starts and ends. A regression's gaps are larger in step with its targets.
const FIRST_GAP: f64 = 2.0;
const USUAL_GOAL: f64 = 1e-3;

/// A bar on stderr, if that is a terminal and the job takes a while. Dropping it clears the line.
pub struct ProgressBar {
    bar: indicatif::ProgressBar,
    tolerance: Option<f64>,
}

impl ProgressBar {
    /// A bar that counts finished parts. `job` is a word such as "tuning".
    pub fn new(job: &str) -> Self {
        let template = format!("{job} {{elapsed_precise}} [{{bar:30}}] {{wide_msg}}");
        let style = ProgressStyle::with_template(&template).expect("the template is sound");
        let bar = indicatif::ProgressBar::new(STEPS as u64).with_style(style.progress_chars("=> "));
        Self { bar, tolerance: None }
    }

    /// Fills the bar of a job in one part as its gap falls towards this tolerance.
    pub fn towards(mut self, tolerance: Option<f64>) -> Self {
        self.tolerance = tolerance;
        self
    }

    /// Clears the line, and gives the seconds that the job took.
    pub fn finish(self) -> f64 {
        self.bar.elapsed().as_secs_f64()
    }

    /// What to hand to the library's job.
    pub fn observer(&self) -> impl Observer {
        let (bar, tolerance) = (self.bar.clone(), self.tolerance);
        let (is_hidden, state) = (bar.is_hidden(), Mutex::new((Instant::now() + DELAY, None)));
        move |Progress { done, total, gap, .. }| {
            if !is_hidden
                && let Ok(mut state) = state.try_lock()
                && let (next, first) = &mut *state
                && Instant::now() >= *next
            {
                *next = Instant::now() + PERIOD;
                let (share, mut message) = match gap.zip(tolerance).filter(|_| total == 1) {
                    // A fit gains digits at a fairly even pace.
                    Some((gap, goal)) => {
                        let start = (FIRST_GAP / USUAL_GOAL * goal).max(FIRST_GAP);
                        ((start / gap).log(start / goal), format!("gap {gap:.1e}, goal {goal:.0e}"))
                    }
                    None => (done as f64 / total as f64, format!("{done} of {total}")),
                };
                // The pace is that since the first part ended, which leaves any preparation out.
                let (since, before) = *first.get_or_insert((Instant::now(), done));
                if done == 0 || done < before {
                    *first = None;
                }
                if let Some(pace) = since.elapsed().checked_div(done.saturating_sub(before) as u32)
                {
                    message += &format!(
                        ", about {} left",
                        HumanDuration(pace * total.saturating_sub(done) as u32)
                    );
                }
                bar.set_position(bar.position().max((share.min(1.0) * STEPS) as u64));
                bar.set_message(message);
            }
            ControlFlow::Continue(())
        }
    }
}

impl Drop for ProgressBar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
