"""What a trainer does: import a file, review and correct its questions, and follow the learners."""
