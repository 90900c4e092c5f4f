//! Follows a match that a server runs. It can be wound back and inspected, but not paused, edited or forked.

use std::sync::Arc;

use defilade_nav::clock::TICK_S;

use super::{Live, Source};
use crate::control::Input;
use crate::game::Screen;
use crate::game::play::Controls;
use crate::replay::recording::Cast;
use crate::replay::{History, RelayEnd};
use crate::scenario::Scenario;
use crate::world::{Body, BodyId, Command};

impl Live {
    pub fn relayed(
        scenario: Arc<Scenario>,
        seed: u64,
        played: Option<BodyId>,
        relay: RelayEnd,
    ) -> defilade_formats::Result<Self> {
        let (stage, cast) = (scenario.stage.clone(), Cast::of(&scenario));
        let mut live = Self::new(Source::Match(History::start(scenario, seed, None)?.into()), stage, cast)?;
        (live.followed, live.played, live.relay) = (played.unwrap_or(live.followed), played, Some(relay));
        Ok(live)
    }

    pub fn is_served(&self) -> bool {
        self.relay.is_some()
    }

    /// Takes the server's new ticks and sends it the player's command. Once it has gone, the match goes on here.
    pub(super) fn keep_up(&mut self, screen: Screen, controls: &mut Controls) {
        let Some(relay) = &self.relay else { return };
        let Some(new) = relay.receive() else {
            let end = self.end();
            self.relay = None;
            self.seek(end);
            return self.take_over(self.played);
        };
        if let Some((id, body)) =
            self.played.and_then(|id| Some((id, self.get::<Body>(id)?))).filter(|_| !new.is_empty())
        {
            let at_rest = Command { posture: body.stance.posture, ..Command::default() };
            let command = if screen == Screen::Playing { controls.take_command(body) } else { at_rest };
            relay.send(vec![Input::Command(id, command)]);
        }
        let is_level = self.end() - self.tick < 2 * u64::from(defilade_nav::clock::TICKS_PER_S);
        self.with_history(|history| {
            new.into_iter().for_each(|inputs| history.extend(inputs));
            Ok(())
        });
        if screen != Screen::Sandbox || is_level && !self.is_paused && self.speed >= 1.0 {
            self.owed_s = ((self.end() - self.tick) as f64 + 0.99) * TICK_S;
        }
    }
}
