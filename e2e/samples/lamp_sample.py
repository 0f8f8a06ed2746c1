"""Makes public/samples/lamp: a SimpleLoopState of a network that learns to tell three spiral arms apart.

PyTorch does the training, and the corpus's writer lays out the files: lamp itself is not run.
Needs what corpus/make/lamp_cases.py needs.
"""

from sample_folder import empty_folder, publish

import numpy as np
import torch
from lamp_cases import Case, jsoniter, read
from torch.nn.functional import cross_entropy, gelu

WIDTHS, EPOCHS, BATCH, SMOOTHING = (2, 64, 128, 64, 3), 40, 32, 0.3


def spirals(count):
    arm, radius = torch.randint(3, (count,)), torch.rand(count) * 0.9 + 0.1
    angle = 2 * torch.pi * arm / 3 + 5 * radius + 0.45 * torch.randn(count)
    return 3 * radius[:, None] * torch.stack([angle.cos(), angle.sin()], 1), arm


def initial_model():
    """lamp's Linear holds an [in, out] weight and a [1, out] bias."""
    layers = [(torch.randn(a, b) * (2 / (a + b)) ** 0.5, torch.zeros(1, b)) for a, b in zip(WIDTHS, WIDTHS[1:])]
    return [tensor.requires_grad_() for layer in layers for tensor in layer]


def loss_of(model, points, arms):
    *hidden, (last_weight, last_bias) = zip(model[::2], model[1::2])
    for weight, bias in hidden:
        points = gelu(points @ weight + bias)
    return cross_entropy(points @ last_weight + last_bias, arms)


def snapshot(tensors):
    return [tensor.detach().numpy().copy() for tensor in tensors]


def run_epoch(model, optimizer, points, arms):
    losses = []
    for batch in torch.randperm(len(arms)).split(BATCH):
        optimizer.zero_grad()
        loss = loss_of(model, points[batch], arms[batch])
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return sum(losses) / len(losses)


def adamw_state(model, optimizer):
    """The step count, then the first moments, then the second."""
    states = [optimizer.state[tensor] for tensor in model]
    moments = [state[moment] for moment in ("exp_avg", "exp_avg_sq") for state in states]
    return [np.array(float(states[0]["step"])), *snapshot(moments)]


def train(case):
    training, validation, model = spirals(320), spirals(1000), initial_model()
    optimizer = torch.optim.AdamW(model, 0.003)
    curve, models, smoothed = [], [], None
    for epoch in range(EPOCHS):
        training_loss = run_epoch(model, optimizer, *training)
        loss = loss_of(model, *validation).item()
        smoothed = loss if smoothed is None else SMOOTHING * loss + (1 - SMOOTHING) * smoothed
        curve.append((epoch, training_loss, smoothed, loss))
        models.append(snapshot(model))
    best_epoch, _, best_loss, _ = min(curve, key=lambda row: row[2])
    return {"type": "SimpleLoopState", "model": case.tensor_list(models[-1], "spirals.model"),
            "optimizer": case.tensor_list(adamw_state(model, optimizer), "spirals.optimizer"),
            "epoch": EPOCHS, "lastValidationLoss": smoothed, "minValidationLoss": best_loss,
            "minValidationLossModel": (best_epoch, case.tensor_list(models[best_epoch], "spirals.minvalidmodel")),
            "learningCurve": curve[::-1]}


if __name__ == "__main__":
    torch.manual_seed(0)
    case = Case(empty_folder("lamp"))
    descriptor = case.folder / "spirals.json"
    descriptor.write_text(jsoniter(train(case)))
    assert {tensor["sha256"] for tensor in read(descriptor)} == case.written
    publish("lamp", "lamp", f"A training state after {EPOCHS} epochs, with its learning curve")
