import numpy as np
import pytest

import taskshift as ts


def test_the_keyboard_reaches_numbers_that_equal_predict(visit):
    page, rng, seen = visit("book/beyond/explorer.html"), np.random.default_rng(0), set()
    sliders = page.locator(".ts-explorer input").all()
    for _ in range(25):
        sliders[0].focus()
        for slider in sliders:
            steps = rng.integers(int(slider.get_attribute("max")) + 1)
            for key in ["Home", *["ArrowRight"] * steps, "Tab"]:
                page.keyboard.press(key)
        p, q, r, _, n = map(float, page.locator(".ts-explorer output").all_inner_texts())
        if q >= p - r:
            assert "No such covariance" in page.inner_text(".ts-explorer .note")
            assert page.locator(".ts-explorer .results").is_hidden()
            continue

        shown = {}
        exec(page.inner_text(".ts-explorer pre"), shown)
        problem = shown["problem"]
        assert (problem.covariance, problem.n) == (ts.Spiked(p, q, r), n)
        for name in ("survival", "risk", "bias"):
            text = page.inner_text(f'[data-quantity="{name}"] td:nth-child(2)')
            expected = np.ravel(getattr(ts.predict(problem), name))[0]
            assert float(text) == pytest.approx(expected, rel=1e-3, abs=0)
        seen.add(problem)
    assert len(seen) > 10
