"""Every use of ADK that its documentation does not promise. tests/adk/ checks each."""
