//! Results as tidy CSV: one observation a line, and nothing that a spreadsheet would run.

use super::{Condition, TrialResults};
use crate::export::table::{csv_with_header, text_cell};

const CONDITION: &str = "condition,weapon,risk,checkpoint_m,returns_fire";

fn optional(number: Option<f64>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}

fn ends(interval: Option<[f64; 2]>) -> [String; 2] {
    [0, 1].map(|end| optional(interval.map(|ends| ends[end])))
}

impl TrialResults {
    fn condition_cells(&self, index: usize) -> [String; 5] {
        let Condition { weapon, risk, checkpoint_m, returns_fire, .. } = &self.conditions[index];
        [index.to_string(), text_cell(weapon), risk.to_string(), checkpoint_m.to_string(), returns_fire.to_string()]
    }

    pub(super) fn rows_csv(&self) -> Vec<u8> {
        let header = format!(
            "case,planner,start_x,start_y,start_z,goal_x,goal_y,goal_z,enemies,length_m,out_game,runs,hits,stuck,\
             mean_time_s,forecast,forecast_time_s,meta_weight,planned_risk,row,{CONDITION}"
        );
        let lines = self.rows.iter().map(|row| {
            let mut line = vec![row.case.to_string(), text_cell(&row.planner)];
            line.extend([row.start, row.goal].iter().flat_map(|point| point.to_array()).map(|part| part.to_string()));
            line.extend([row.enemies.len().to_string(), row.length_m.to_string(), row.out_game.to_string()]);
            line.extend([row.runs, row.hits, row.stuck].map(|count| count.to_string()));
            line.extend(
                [row.mean_time_s, Some(row.forecast), Some(row.forecast_time_s), row.meta_weight].map(optional),
            );
            line.extend([row.planned_risk.to_string(), row.row.to_string()]);
            line.into_iter().chain(self.condition_cells(row.condition)).collect()
        });
        csv_with_header(&header, lines)
    }

    pub(super) fn summary_csv(&self) -> Vec<u8> {
        let lines = self.summary.iter().map(|it| {
            let mut line = self.condition_cells(it.condition).to_vec();
            line.extend([
                self.conditions[it.condition].enemies.to_string(),
                text_cell(&it.planner),
                optional(it.in_game),
            ]);
            line.extend(ends(it.in_game_interval));
            line.extend([Some(it.forecast), Some(it.out_game), Some(it.length_m), it.mean_time_s].map(optional));
            line.into_iter().chain([it.stuck.to_string()]).collect()
        });
        let columns = "enemies,planner,in_game,in_game_low,in_game_high,forecast,out_game,length_m,mean_time_s,stuck";
        csv_with_header(&format!("{CONDITION},{columns}"), lines)
    }

    pub(super) fn comparisons_csv(&self) -> Vec<u8> {
        let lines = self.comparisons.iter().map(|it| {
            let mut line = self.condition_cells(it.condition).to_vec();
            let measure = if it.measure == super::Measure::InGame { "in_game" } else { "out_game" };
            line.extend([self.conditions[it.condition].enemies.to_string(), measure.to_owned()]);
            line.extend([text_cell(&it.a), text_cell(&it.b), it.difference.to_string()]);
            line.into_iter().chain(ends(it.interval)).chain([optional(it.effect_size), format!("{:e}", it.p)]).collect()
        });
        csv_with_header(&format!("{CONDITION},enemies,measure,a,b,difference,low,high,effect_size,p"), lines)
    }
}
