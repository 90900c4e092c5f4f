//! What a player can do, and the key or button for each.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::input::EguiWantsInput;

use super::Settings;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Button {
    Key(KeyCode),
    Mouse(MouseButton),
}

macro_rules! actions {
    ($($action:ident $name:literal $label:literal $device:ident $code:ident,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Action {
            $($action,)*
        }

        /// Each with its name in the file, its label, and its usual button.
        pub const ACTIONS: &[(Action, &str, &str, Button)] = {
            use {KeyCode as Key, MouseButton as Mouse};
            &[$((Action::$action, $name, $label, Button::$device($device::$code)),)*]
        };
    };
}

actions! {
    Forward "forward" "Forward" Key KeyW,
    Back "back" "Back" Key KeyS,
    Left "left" "Left" Key KeyA,
    Right "right" "Right" Key KeyD,
    Sprint "sprint" "Sprint" Key ShiftLeft,
    Walk "walk" "Walk quietly" Key ControlLeft,
    Jump "jump" "Jump or climb" Key Space,
    Kneel "kneel" "Kneel" Key KeyC,
    Prone "prone" "Lie down" Key KeyZ,
    LeanLeft "lean_left" "Lean left" Key KeyQ,
    LeanRight "lean_right" "Lean right" Key KeyE,
    Fire "fire" "Fire" Mouse Left,
    Sights "sights" "Aim down sights" Mouse Right,
    AltFire "alt_fire" "Other mode, or lob" Mouse Middle,
    Reload "reload" "Reload or unjam" Key KeyR,
    Mode "mode" "Fire mode" Key KeyV,
    PickUp "pick_up" "Pick up" Key KeyF,
    Drop "drop" "Drop weapon" Key KeyG,
    Throw "throw" "Throw what you hold" Key KeyY,
    Bandage "bandage" "Bandage" Key KeyB,
    Heal "heal" "Medkit" Key KeyH,
    Shout "shout" "Shout" Key KeyU,
    Demand "demand" "Demand a surrender" Key KeyN,
    Surrender "surrender" "Surrender" Key F10,
    Order "order" "Point and order" Key KeyX,
    Whom "whom" "Whom to order" Key KeyT,
    Follow "follow" "Follow; next formation" Key F1,
    Hold "hold" "Hold" Key F2,
    Move "move" "Move there" Key F3,
    BaseOfFire "base_of_fire" "Base of fire" Key F4,
    Flank "flank" "Flank that" Key F5,
    Clear "clear" "Clear that building" Key F6,
    Engage "engage" "Engage at will" Key F7,
    Enter "enter" "Enter that room" Key F8,
    EnterWithGrenade "enter_with_grenade" "Grenade, then enter" Key F9,
    HoldFire "hold_fire" "Hold or open fire" Key KeyL,
    GoRed "go_red" "Go-code red" Key KeyO,
    GoGreen "go_green" "Go-code green" Key KeyP,
    Map "map" "Tactical map" Key KeyM,
    FullScreen "full_screen" "Full screen" Key F11,
    Help "help" "Show the keys" Key KeyK,
    Sandbox "sandbox" "Sandbox" Key Tab,
}

/// Escape, Enter and the weapons' digits are not among them.
const KEYS: [KeyCode; 84] = {
    use KeyCode::*;
    [
        KeyA,
        KeyB,
        KeyC,
        KeyD,
        KeyE,
        KeyF,
        KeyG,
        KeyH,
        KeyI,
        KeyJ,
        KeyK,
        KeyL,
        KeyM,
        KeyN,
        KeyO,
        KeyP,
        KeyQ,
        KeyR,
        KeyS,
        KeyT,
        KeyU,
        KeyV,
        KeyW,
        KeyX,
        KeyY,
        KeyZ,
        F1,
        F2,
        F3,
        F4,
        F5,
        F6,
        F7,
        F8,
        F9,
        F10,
        F11,
        F12,
        Space,
        Tab,
        CapsLock,
        ShiftLeft,
        ShiftRight,
        ControlLeft,
        ControlRight,
        AltLeft,
        AltRight,
        ArrowUp,
        ArrowDown,
        ArrowLeft,
        ArrowRight,
        Insert,
        Delete,
        Home,
        End,
        PageUp,
        PageDown,
        Backspace,
        Backquote,
        Minus,
        Equal,
        BracketLeft,
        BracketRight,
        Backslash,
        IntlBackslash,
        Semicolon,
        Quote,
        Comma,
        Period,
        Slash,
        Digit0,
        Numpad0,
        Numpad1,
        Numpad2,
        Numpad3,
        Numpad4,
        Numpad5,
        Numpad6,
        Numpad7,
        Numpad8,
        Numpad9,
        NumpadAdd,
        NumpadSubtract,
        NumpadEnter,
    ]
};

impl Button {
    pub fn all() -> impl Iterator<Item = Self> {
        use MouseButton::*;
        KEYS.map(Self::Key).into_iter().chain([Left, Right, Middle, Back, Forward].map(Self::Mouse))
    }

    /// As the file and the screen have it. A key is named for its place on a US keyboard.
    pub fn name(self) -> String {
        match self {
            Self::Key(KeyCode::ShiftLeft) => "Shift".to_owned(),
            Self::Key(KeyCode::ControlLeft) => "Ctrl".to_owned(),
            Self::Key(KeyCode::AltLeft) => "Alt".to_owned(),
            Self::Key(code) => format!("{code:?}").replace("Key", "").replace("Digit", ""),
            Self::Mouse(button) => format!("{button:?} click"),
        }
    }
}

/// The keyboard and the mouse's buttons, by what they are bound to. Keys that go to a text field do not count.
#[derive(SystemParam)]
pub struct Keys<'w> {
    pub keyboard: Res<'w, ButtonInput<KeyCode>>,
    pub mouse: Res<'w, ButtonInput<MouseButton>>,
    pub settings: Res<'w, Settings>,
    egui: Res<'w, EguiWantsInput>,
}

impl Keys<'_> {
    pub fn is_tapped(&self, code: KeyCode) -> bool {
        self.keyboard.just_pressed(code) && !self.egui.wants_keyboard_input() && self.settings.rebinding.is_none()
    }

    pub fn pressed(&self, action: Action) -> bool {
        match self.settings.button(action) {
            Button::Key(code) => self.keyboard.pressed(code) && !self.egui.wants_keyboard_input(),
            Button::Mouse(button) => self.mouse.pressed(button),
        }
    }

    pub fn just_pressed(&self, action: Action) -> bool {
        match self.settings.button(action) {
            Button::Key(code) => self.is_tapped(code),
            Button::Mouse(button) => self.mouse.just_pressed(button),
        }
    }

    /// A tap that was shorter than a frame counts for that frame.
    pub fn axis(&self, plus: Action, minus: Action) -> f64 {
        let is_down = |action| self.pressed(action) || self.just_pressed(action);
        f64::from(is_down(plus)) - f64::from(is_down(minus))
    }

    /// Ahead, and to the left.
    pub fn way(&self) -> glam::DVec2 {
        glam::DVec2::new(self.axis(Action::Forward, Action::Back), self.axis(Action::Left, Action::Right))
            .normalize_or_zero()
    }
}
