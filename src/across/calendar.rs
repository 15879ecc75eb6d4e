//! Days and weeks, in the user's zone.

use jiff::civil::{Date, Weekday};
use jiff::tz::TimeZone;

use crate::model::time::Time;

#[derive(Clone)]
pub struct Calendar {
    pub zone: TimeZone,
    pub week_start: Weekday,
}

impl Calendar {
    pub fn day(&self, time: Time) -> Date {
        self.zone.to_datetime(time.timestamp()).date()
    }

    pub fn first_day_of_week(&self, time: Time) -> Date {
        let day = self.day(time);
        let days_into_week = day.weekday().since(self.week_start);
        day.saturating_sub(jiff::Span::new().days(days_into_week))
    }

    pub fn start_of_week(&self, time: Time) -> Option<Time> {
        self.midnight(self.first_day_of_week(time))
    }

    pub fn start_of_next_week(&self, time: Time) -> Option<Time> {
        self.midnight(self.first_day_of_week(time).saturating_add(jiff::Span::new().weeks(1)))
    }

    pub fn midnight(&self, day: Date) -> Option<Time> {
        Time::from_timestamp(day.to_zoned_datetime(self.zone.clone()).ok()?.timestamp())
    }
}
