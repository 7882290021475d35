"""The one turn pipeline that every way in uses."""
