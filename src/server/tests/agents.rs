use proptest::prelude::*;

use super::*;
use crate::ai::Order;
use crate::control::{Action, Input};
use crate::server::messages::ToServer;
use crate::world::BodyId;

pub const PAIR: &str =
    "limits.time_s = 3\n[teams.a]\nbrain = 'idle'\nspawn = [5, 5, 0]\n[teams.b]\nbrain = 'idle'\nspawn = [35, 5, 0]";

fn errand(tick: u64, body: u32) -> Value {
    json!([{ "do": "move_to", "to": [5 + 30 * body, 10 + tick / 30, 0] }, { "do": "say", "phrase": "on my way" }])
}

#[test]
fn lockstep_gives_the_match_that_the_library_gives_whoever_answers_first() {
    let mut simulation = scenario(PAIR).start(1);
    (0..2).for_each(|body| simulation.apply(Input::Order(BodyId(body), Order::Brake)));
    while simulation.outcome().is_none() {
        for body in (0..2).filter(|_| simulation.tick().is_multiple_of(6)).collect::<Vec<_>>() {
            let inputs = Action::inputs(serde_json::from_value(errand(simulation.tick(), body)).unwrap(), BodyId(body));
            inputs.unwrap().into_iter().for_each(|input| simulation.apply(input));
        }
        simulation.step();
    }
    for order in [[0, 1], [1, 0]] {
        let served = Served::start(scenario(PAIR), lockstep(2));
        let mut clients = order.map(|body| (body, served.join(["a-1", "b-1"][body as usize])));
        for tick in (0..180).step_by(6) {
            for (body, client) in &mut clients {
                let percepts = client.message();
                assert_eq!((&percepts["tick"], &percepts["agent"]["id"]), (&json!(tick), &json!(body)));
                assert_eq!(percepts["entities"], json!([]), "a wall is between them");
                client.act(&percepts, errand(tick, *body));
            }
        }
        assert_eq!(clients[0].1.message()["state_hash"], format!("{:016x}", simulation.state_hash()));
        assert_eq!(served.end().outcome, "timeout");
    }
}

#[test]
fn each_bad_message_gets_its_error_and_the_match_goes_on() {
    let served = Served::start(scenario(PAIR), lockstep(1));
    let mut client = served.join("a-1");
    let percepts = client.message();
    let bad = [
        ("nonsense".to_owned(), "malformed"),
        ("[".repeat(60_000), "malformed"),
        ("x".repeat(300_000), "too_long"),
        (json!({ "type": "act", "tick": 999 }).to_string(), "out_of_turn"),
        (json!({ "type": "join", "version": 1 }).to_string(), "out_of_turn"),
    ];
    for (line, code) in bad {
        client.send(&line);
        assert_eq!(client.message()["code"], code, "{}", &line[..line.len().min(80)]);
    }
    let mut other = Client::to(served.addresses.agents);
    for body in ["a-1", "nobody"] {
        other.send(json!({ "type": "join", "version": 1, "body": body }));
        assert_eq!(other.message()["code"], "no_seat");
    }
    client.send(format!("\u{feff}{}\r", json!({ "type": "act", "tick": percepts["tick"] })));
    let wrong = [
        (json!([{ "do": "jump" }, { "do": "fly" }]), "action 2: unknown variant `fly`"),
        (json!([{ "do": "jump", "body": 1 }]), "action 1: unknown field `body`"),
        (json!(vec![json!({ "do": "jump" }); 33]), "there are more than the limit"),
    ];
    // Each counts as an answer with no actions, or lockstep would wait for another.
    for (actions, told) in wrong {
        let percepts = client.message();
        client.act(&percepts, actions);
        let error = client.message();
        assert!(error["code"] == "malformed" && error["message"].as_str().unwrap().starts_with(told), "{error}");
    }
    assert_eq!(client.idle()["ticks"], 180);
    served.end();
}

#[test]
fn in_lockstep_one_who_hangs_or_dies_is_sent_away_and_the_other_finishes() {
    for dies in [false, true] {
        let timeout = Duration::from_secs(if dies { 120 } else { 3 });
        let served = Served::start(scenario(PAIR), ServerConfig { timeout, ..lockstep(2) });
        let (mut good, mut bad) = (served.join("a-1"), served.join("b-1"));
        bad.message();
        let mut bad = (!dies).then_some(bad);
        assert_eq!(good.idle()["ticks"], 180);
        bad.iter_mut().for_each(|bad| assert_eq!((&bad.message()["code"], &*bad.line()), (&json!("timeout"), "")));
        served.end();
    }
}

#[test]
fn in_real_time_a_late_answer_is_dropped_and_counted_and_one_who_never_reads_is_cut_off() {
    let config = ServerConfig { is_lockstep: false, every_ticks: 1, ..lockstep(2) };
    let served = Served::start(scenario(&PAIR.replace("= 3", "= 9999")), config);
    let (mut slow, mut deaf) = (served.join("a-1"), Client::to(served.addresses.agents));
    let rays = vec![json!({ "yaw_rad": 0, "pitch_rad": 0 }); 256];
    deaf.send(json!({ "type": "join", "version": 1, "rays": rays }));
    let (first, _) = (slow.message(), slow.message());
    slow.act(&first, json!([{ "do": "thrust", "share": 1 }]));
    let later =
        std::iter::repeat_with(|| slow.message()).find(|it| it["late"] == 1 && it["tick"].as_u64() > Some(1500));
    assert_eq!(later.unwrap()["agent"]["position"], first["agent"]["position"]);
    // Its body is free again.
    served.join("b-1");
    assert_eq!(served.end().late["a-1"], 1);
}

#[test]
fn a_wrong_token_or_version_a_web_request_and_one_client_too_many_are_turned_away() {
    let served = Served::start(
        scenario(PAIR),
        ServerConfig { access: Access::All(Some("open sesame".into())), max_clients: 1, ..lockstep(1) },
    );
    let join =
        |version: u32, token: Option<&str>| json!({ "type": "join", "version": version, "token": token, "map": false });
    let answer = |lines: String| {
        let mut client = Client::to(served.addresses.agents);
        client.send(lines);
        (client.line(), client)
    };
    for line in [join(1, None), join(1, Some("open sesamE")), join(2, Some("open sesame"))] {
        let (refusal, mut client) = answer(line.to_string());
        assert!(refusal.contains("refused") && client.line().is_empty(), "{refusal}");
    }
    let right = join(1, Some("open sesame"));
    assert_eq!(answer(format!("POST / HTTP/1.1\r\n\r\n{right}")).0, "");
    let (_loiterer, (welcome, mut seated)) = (Client::to(served.addresses.agents), answer(right.to_string()));
    assert!(welcome.contains("welcome") && answer(right.to_string()).0.contains("full"));
    seated.idle();
    served.end();
}

#[test]
fn a_hundred_clients_each_drive_their_own_body() {
    let served = Served::start(
        scenario("limits.time_s = 1\n[teams.a]\nbrain = 'idle'\ncount = 100\nspawn = [10, 20, 0]"),
        lockstep(100),
    );
    let mut clients: Vec<Client> = (1..=100).map(|number| served.join(&format!("a-{number}"))).collect();
    for step in 0..10 {
        for (id, client) in clients.iter_mut().enumerate() {
            let percepts = client.message();
            let posture = if id % 3 == 0 { "kneel" } else { "stand" };
            assert!(percepts["agent"]["id"] == id && (step == 0 || percepts["agent"]["posture"] == posture));
            client.act(&percepts, json!([{ "do": "posture", "posture": posture }]));
        }
    }
    assert!(clients.iter_mut().all(|client| client.message()["type"] == "end"));
    served.end();
}

#[test]
fn the_published_schema_is_the_protocols() {
    let published: Value = serde_json::from_str(include_str!("../../../docs/agent-protocol.schema.json")).unwrap();
    assert!(published == crate::server::schema(), "write it anew with `defilade serve --schema --json`");
}

fn any_action() -> impl Strategy<Value = Value> {
    let number = || prop_oneof![-50.0..50.0_f64, Just(1e308), Just(-1e308), Just(0.0), Just(5e-324)];
    let tactics =
        ["cover", "scoot", "ambush", "flank", "snipe", "defend", "suppress", "search", "retreat", "assault", "clear"];
    let planners = ["shortest", "area", "grid", "optimal", "quartz", "flat"];
    ([number(), number(), number()], 0..12_usize, 0..66_usize, 0..4_u32).prop_map(move |(point, kind, pick, id)| {
        let ([a, b, _], floor) = (point, [point[0].abs(), point[1].abs(), 0.0]);
        match kind {
            0 => json!({ "do": "control", "movement": [a, b], "aim": { "yaw_rad": a, "pitch_rad": b }, "lean": a }),
            1 => json!({ "do": "move_to", "to": point, "speed_mps": a.abs() + 0.1 }),
            2 => {
                json!({ "do": "move_to", "to": floor, "planner": planners[pick % 6], "threats": [point, [30, 30, 0]] })
            }
            3 => json!({ "do": "tactic", "tactic": tactics[pick % 11], "at": floor }),
            4 => json!({ "do": "tactic", "tactic": tactics[pick % 11] }),
            5 => json!({ "do": "formation", "leader": id, "formation": "wedge", "rank": 1 + 3 * pick }),
            6 => json!({ "do": "face", "point": point }),
            7 => json!({ "do": "turn_by", "left_rad": a, "up_rad": b }),
            8 => json!({ "do": "face_yaw", "yaw_rad": a }),
            9 => json!({ "do": "throw", "strength": a }),
            10 => json!({ "do": "put_down", "index": id }),
            _ => json!({ "do": "release" }),
        }
    })
}

proptest! {
    #![proptest_config(crate::testing::seeded(24))]

    #[test]
    fn no_well_formed_action_breaks_a_match(actions in proptest::collection::vec((0..3_u32, any_action()), 40)) {
        let text = "[teams.a]\nbrain = 'soldier'\ncount = 2\nspawn = [5, 35, 0]\nrespawn_s = 1\n[teams.b]\nspawn = [35, 35, 0]\nrespawn_s = 1";
        let mut simulation = scenario(text).start(1);
        for (body, action) in actions {
            let Ok(ToServer::Act { actions, .. }) = serde_json::from_value(json!({ "type": "act", "actions": [action] })) else {
                panic!("{action} is well formed");
            };
            Action::inputs(actions, BodyId(body)).unwrap().into_iter().for_each(|input| simulation.apply(input));
            (0..20).for_each(|_| simulation.step());
            let is_sound = |body: &crate::world::Body| body.motion.feet.is_finite() && body.aim.direction().is_finite();
            prop_assert!(simulation.bodies().all(|(_, body)| is_sound(body)), "after {}", action);
        }
    }
}
