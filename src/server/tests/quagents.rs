use super::*;
use crate::server::QuagentConfig;

const WORLD: &str = "[teams.a]\nbrain = 'idle'\nweapons = []\nspawn = [35, 35, 0]\nfacing_deg = 0\n";

fn serve(config: &str) -> Served {
    let plain = scenario(WORLD);
    let quagents = QuagentConfig::parse("quagent.config", config, &plain.stage).unwrap();
    let laid = plain.with_value("items", quagents.items()).unwrap();
    Served::start(laid, ServerConfig { quagents, ..lockstep(1) })
}

impl Client {
    fn ask(&mut self, command: &str) -> Vec<String> {
        self.send(command);
        let reply = self.line();
        let payload = reply.strip_prefix(&format!("OK ({command})")).unwrap_or_else(|| panic!("{reply}"));
        payload.split_whitespace().map(str::to_owned).collect()
    }

    fn numbers(&mut self, command: &str) -> Vec<f64> {
        self.ask(command).iter().filter_map(|word| word.parse().ok()).collect()
    }

    fn walk(&mut self, units: f64) -> f64 {
        self.ask(&format!("do walkby {units}"));
        self.line().strip_prefix("TELL STOPPED ").unwrap().parse().unwrap()
    }
}

fn is_near(values: &[f64], wanted: &[f64]) -> bool {
    values.len() >= wanted.len() && values.iter().zip(wanted).all(|(value, wanted)| (value - wanted).abs() < 1.0)
}

#[test]
fn walks_turns_and_rays_agree_with_the_rooms_own_measures() {
    let served = serve("quagent { initiallocation 320 160 24 }");
    let mut bot = Client::to(served.addresses.quagent.unwrap());
    assert!(is_near(&bot.numbers("DO GetWhere"), &[320.0, 160.0, 24.0, 0.0, 0.0, 0.0, 0.0]));
    let rays = [[1.0, 320.0, 0.0, 0.0], [2.0, 0.0, 1120.0, 0.0], [3.0, -320.0, 0.0, 0.0], [4.0, 0.0, -160.0, 0.0]];
    assert!(is_near(&bot.numbers("ask rays 4"), rays.as_flattened()) && bot.ask("ask rays 1")[1] == "worldspawn");
    assert!(is_near(&[bot.walk(100.0), bot.walk(-20.0), bot.walk(0.0)], &[100.0, 20.0, 0.0]));
    // The wall is at 640, and the body is 9.6 units from its middle to its side.
    assert!(is_near(&[bot.walk(1000.0), bot.walk(50.0)], &[230.4, 0.0]));
    bot.ask("do stand");
    bot.ask("do turnby -270");
    assert!(
        is_near(&[bot.walk(64.0)], &[64.0]) && is_near(&bot.numbers("do getwhere"), &[630.4, 224.0, 24.0, 0.0, 90.0])
    );
    served.end();
}

#[test]
fn items_are_found_taken_dropped_and_left_behind() {
    let served = serve(
        "TOFU 360 160 50\ngold 500 160 0 # far\nquagent{ initiallocation 320 160 0 initialwealth 7 }\nquagent {\n}",
    );
    let mut bot = Client::to(served.addresses.quagent.unwrap());
    assert_eq!(bot.ask("ask radius 100")[..4], ["1", "tofu", "40.00", "0.00"]);
    assert_eq!(bot.ask("ask rays 1")[1], "tofu");
    for refused in ["do pickup gold", "do drop tofu", "do pickup", "ask rays 0", "do walkby 1 2"] {
        bot.send(refused);
        assert!(bot.line().starts_with(&format!("ERR ({refused}) ")));
    }
    bot.ask("do pickup TOFU");
    bot.walk(130.0);
    bot.send("do pickup gold\ndo getinventory");
    assert_eq!([bot.line(), bot.line()], ["OK (do pickup gold)", "OK (do getinventory) tofu gold"]);
    assert_eq!(bot.numbers("do getwellbeing")[1..3], [100.0, 107.0]);
    bot.ask("do drop tofu");
    let mut other = Client::to(served.addresses.quagent.unwrap());
    assert_eq!(other.ask("ask radius 9999").iter().filter(|word| ["tofu", "gold"].contains(&word.as_str())).count(), 1);
    drop(bot);
    while !other.ask("ask radius 9999").contains(&"gold".to_owned()) {}
    // The next one is given the body that was left.
    assert!(Client::to(served.addresses.quagent.unwrap()).ask("do getinventory").is_empty());
    served.end();
}

#[test]
fn death_by_age_or_low_energy_is_told_first() {
    let served = serve(
        "KRYPTONITE 320 160 0\nquagent { lifetime 9999 }\nquagent { lifetime 1 }\n\
                        quagent { initialenergy 15 energylowthreshold 10 initiallocation 330 160 0 }",
    );
    let mut first = Client::to(served.addresses.quagent.unwrap());
    first.ask("do cameraon");
    for reason in ["OLDAGE", "LOWENERGY"] {
        let mut bot = Client::to(served.addresses.quagent.unwrap());
        assert_eq!(bot.line(), format!("TELL DYING {reason}"));
    }
    served.end();
}

#[test]
fn a_mistake_in_the_config_is_told_with_its_line() {
    let stage = scenario(WORLD).stage;
    let mistakes = [
        ("# things\nTOFFU 1 2 3", "c:2: unknown item `toffu`"),
        ("GOLD 64 64\nBOX 64 64 0", "c:1: `gold` needs a number"),
        ("\n\nGOLD 9000 0 0", "c:3: there is no floor"),
        ("quagent {\n lifetim 3 }", "c:2: unknown key"),
        ("quagent {\n type soldier", "c:2: the file ends where `}` should be"),
        ("quagent { initialhealth 0 }", "c:1: `initialhealth` is from 1 to 100"),
        ("quagent { lifetime nan }", "c:1: `lifetime` needs a number"),
    ];
    for (text, told) in mistakes {
        let error = QuagentConfig::parse("c", text, &stage).unwrap_err().to_string();
        assert!(error.starts_with(told), "{error}");
    }
}

#[test]
fn quagents_who_come_one_after_another_take_the_blocks_in_turn() {
    let (scenario, config) = (scenario(WORLD), "quagent { initialwealth 111 } quagent { initialwealth 222 }");
    let config = ServerConfig { quagents: QuagentConfig::parse("c", config, &scenario.stage).unwrap(), ..lockstep(1) };
    let listeners = Listener::open(Ipv4Addr::LOCALHOST.into(), 0, Some(0), None).unwrap();
    let (address, mut host) =
        (listeners.addresses.quagent.unwrap(), Host::new(scenario.into(), config, listeners).unwrap());
    for wealth in [111.0, 222.0, 111.0] {
        let bot = std::thread::spawn(move || {
            let mut bot = Client::to(address);
            // One that left before the first tick would not begin the match.
            bot.walk(1.0);
            bot.ask("do getwellbeing")[2].parse::<f64>()
        });
        host.play(1, None, true).unwrap();
        assert_eq!(bot.join().unwrap(), Ok(wealth));
    }
}

#[test]
fn an_idle_quagent_keeps_no_agent_from_its_next_match() {
    let served = Served::start(scenario(super::agents::PAIR), ServerConfig { speed: 100.0, ..lockstep(2) });
    let (mut bot, mut agent) = (Client::to(served.addresses.quagent.unwrap()), served.join("a-1"));
    let end = agent.idle();
    assert_eq!(bot.line(), "TELL DYING GAMEOVER");
    assert_eq!(end["state_hash"], served.end().state_hash);
}
