package retirement

import (
	"strconv"
	"strings"
	"time"
)

// Horizon returns the last day of a period that starts on a day. The period is a number of days,
// weeks, months or years, as in 90d, 12w, 6m and 1y, or is that last day itself. What has already
// ended is within any horizon.
func Horizon(period string, from time.Time) (last Date, ok bool) {
	if day, err := time.Parse(time.DateOnly, period); err == nil {
		return max(DateOf(day), DateOf(from)), true
	}
	unit := strings.TrimLeft(period, "0123456789")
	n, err := strconv.Atoi(strings.TrimSuffix(period, unit))
	step, known := map[string]struct{ months, days int }{"d": {0, 1}, "w": {0, 7}, "m": {1, 0}, "y": {12, 0}}[strings.ToLower(unit)]
	if err != nil || !known || n > 100_000 {
		return "", false
	}
	end := from.AddDate(0, n*step.months, 0)
	if end.Day() != from.Day() { // The month is shorter, so it ran over into the next.
		end = end.AddDate(0, 0, -end.Day())
	}
	end = end.AddDate(0, 0, n*step.days)
	return DateOf(end), end.Year() <= 9999
}
