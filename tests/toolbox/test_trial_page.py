def test_a_tried_call_gets_its_verdict_in_words(browse, cast, shopper):
    tried = browse(cast.auditor).post("/toolsets/shop/try/", {"call": "no call"})
    assert '<span class="badge denied">Denied</span>' in tried.text
