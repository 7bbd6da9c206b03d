"""What happens when in a long recording: from its windows' scores to labelled stretches."""
