def test_status_shows_the_lag_the_work_held_back_and_the_time_excused(cli):
    assert {"Lag", "held", "Excused"} <= set(cli("status").split())
    load = cli.json("status")["workers"][0]["load"]
    assert load.keys() >= {"lag_ms", "turns_held", "tables_held", "excused_s"}
