//! The Quagent protocol's commands.

const MAX_RAYS: u32 = 1024;
const FURTHEST_UNITS: f64 = 1e9;
const COMMANDS: &str = "the commands are do walkby, stand, turnby, pickup, drop, getwhere, getinventory, getwellbeing, \
                        cameraon, cameraoff and ask radius, rays";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Request<'a> {
    WalkBy(f64),
    Stand,
    TurnBy(f64),
    PickUp(&'a str),
    Drop(&'a str),
    Where,
    Inventory,
    Wellbeing,
    Camera,
    Radius(f64),
    Rays(u32),
}

impl<'a> Request<'a> {
    pub fn parse(line: &'a str) -> Result<Self, String> {
        let words: Vec<&str> = line.split_whitespace().collect();
        let (verb, rest) = words.split_at(words.len().min(2));
        let number = |least: f64, most: f64| {
            let given = if let [word] = rest { word.parse::<f64>().ok() } else { None };
            given.filter(|it| (least..=most).contains(it)).ok_or(format!("give one number from {least} to {most}"))
        };
        let item = || if let &[name] = rest { Ok(name) } else { Err("give the name of one item".to_owned()) };
        let bare =
            |request| if rest.is_empty() { Ok(request) } else { Err("nothing may follow this command".to_owned()) };
        match verb.join(" ").to_ascii_lowercase().as_str() {
            "do walkby" => number(-FURTHEST_UNITS, FURTHEST_UNITS).map(Self::WalkBy),
            "do stand" => bare(Self::Stand),
            "do turnby" => number(-FURTHEST_UNITS, FURTHEST_UNITS).map(Self::TurnBy),
            "do pickup" => item().map(Self::PickUp),
            "do drop" => item().map(Self::Drop),
            "do getwhere" => bare(Self::Where),
            "do getinventory" => bare(Self::Inventory),
            "do getwellbeing" => bare(Self::Wellbeing),
            "do cameraon" | "do cameraoff" => bare(Self::Camera),
            "ask radius" => number(0.0, FURTHEST_UNITS).map(Self::Radius),
            "ask rays" => number(1.0, MAX_RAYS.into()).map(|count| Self::Rays(count as u32)),
            _ => Err(COMMANDS.to_owned()),
        }
    }
}
