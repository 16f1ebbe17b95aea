import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny_encoders import TEXTS, tiny_encoder

from mgs import Detector
from mgs.train import packing
from mgs.train.thinning import LEARNT, linear, row_weights


@pytest.mark.parametrize("bf16", [False, True])
@settings(max_examples=20)
@given(st.lists(st.booleans(), min_size=1, max_size=50), st.booleans())
def test_leaving_out_tokens_without_a_gradient_changes_no_gradient(bf16, live, first):
    torch.manual_seed(len(live))
    layer, x = torch.nn.Linear(8, 5), torch.randn(len(live), 8, requires_grad=not first)
    weights, inputs = torch.randn(len(live), 5) * torch.tensor(live)[:, None], [*layer.parameters(), *[x] * (not first)]
    with torch.autocast("cpu", enabled=bf16):
        losses = [(y * weights).sum() for y in (linear(layer, x), layer(x))]
    ours, stock = (torch.autograd.grad(loss, inputs) for loss in losses)
    torch.testing.assert_close(ours, stock, atol=0.1 if bf16 else 1e-5, rtol=0.02 if bf16 else 1e-5)


def test_learnt_rows_are_mostly_left_out_and_every_row_counts_once_on_average():
    torch.manual_seed(0)
    errors = torch.tensor([0.9, LEARNT / 10])
    probabilities = torch.stack([1 - errors, errors], 1)[:, None].repeat(20000, 2, 1)
    target = torch.tensor([[1.0, 0], [0, 0]]).expand_as(probabilities)  # The second output's label is not known.
    wrong, learnt = row_weights(probabilities, target).view(-1, 2).T
    assert (wrong == 1).all()
    assert (learnt > 0).float().mean() == pytest.approx(0.1, abs=0.01) and learnt.mean() == pytest.approx(1, abs=0.1)


def test_a_step_has_the_stock_gradient_of_the_weighted_rows(tmp_path, monkeypatch):
    checkpoint, weights = Detector.load(tiny_encoder(tmp_path)).checkpoint, torch.tensor([0, 4.0, 0, 1, 0])
    model, ids = checkpoint.torch_model(), [each.ids for each in checkpoint.tokenizer().encode_batch(TEXTS)]
    losses = [model(torch.tensor([row]), labels=torch.tensor([i])).loss for i, row in enumerate(ids)]
    expected = torch.autograd.grad((torch.stack(losses) * weights).mean(), model.parameters())
    monkeypatch.setattr(packing, "row_weights", lambda *_: weights)
    classifier = packing.Classifier(model, 0).train()
    model.eval()
    batch = classifier.collate([{"input_ids": row, "target": torch.eye(9)[[i]]} for i, row in enumerate(ids)])
    found = torch.autograd.grad(classifier(**batch)["loss"], model.parameters())
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)
