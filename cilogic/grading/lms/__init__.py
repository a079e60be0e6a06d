"""What passes to and from Moodle, Canvas and Gradescope: rosters, downloads, gradebooks and autograders."""
