"""Makes runs/tf-v1-tensorboard: a V1 run whose names carry a score, with TensorBoard's logs in both encodings.

Usage: python tensorboard_run.py e2e/corpus/runs/tf-v1-tensorboard
"""
import json
import os
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorboard.backend.event_processing.event_file_loader import EventFileLoader
from tensorboard.util.tensor_util import make_ndarray

v1 = tf.compat.v1
folder = Path(sys.argv[1])
(folder / "run").mkdir(parents=True)
os.chdir(folder / "run")
random = np.random.default_rng(0)
inputs = random.normal(size=(96, 6)).astype("float32")
targets = inputs @ random.normal(size=(6, 3)).astype("float32") + random.normal(size=(96, 3)).astype("float32") / 2
evaluations = []

with tf.Graph().as_default(), v1.Session() as session:
    weights = v1.get_variable("weights", initializer=random.normal(size=(6, 3)).astype("float32"))
    rate = v1.placeholder("float32", [])
    loss, held_out = (tf.reduce_mean((inputs[part] @ weights - targets[part]) ** 2) for part in (slice(64), slice(64, 96)))
    train = v1.train.GradientDescentOptimizer(rate).minimize(loss)
    norm = tf.linalg.global_norm(tf.gradients(loss, [weights]))
    for tag, value in {"loss": loss, "global_norm/gradient_norm": norm, "learning_rate": rate, "l2_loss": rate}.items():
        v1.summary.scalar(tag, value)
    summaries = v1.summary.merge_all()
    saver = v1.train.Saver(write_version=1, max_to_keep=None, save_relative_paths=True)
    writer = v1.summary.FileWriter("logs/train")
    session.run(v1.global_variables_initializer())
    for step in range(1, 61):
        feed = {rate: 0.3 if step <= 30 else 2.6}
        session.run(train, feed)
        writer.add_summary(session.run(summaries, feed), step)
        if step % 10 == 0:
            evaluations.append((step, float(session.run(held_out))))
            saver.save(session, f"./reviews{1 / (1 + evaluations[-1][1]):.5f}.ckpt", step, write_meta_graph=False)
    writer.close()

with tf.summary.create_file_writer("logs/validation").as_default():
    for step, value in evaluations:
        tf.summary.scalar("loss", value, step)

scalars = {}
for path in sorted(Path("logs").glob("*/*")):
    # The name ends with the machine's.
    path = path.rename(path.with_name(".".join(path.name.split(".")[:4]) + ".host"))
    for event in EventFileLoader(str(path)).Load():
        for value in event.summary.value:
            point = [event.step, float(make_ndarray(value.tensor))]
            scalars.setdefault(f"{path.parent.name}/{value.tag}", []).append(point)
about = {"origin": f"TensorFlow {tf.__version__}, really trained, and read by TensorBoard", "scalars": scalars}
Path("../expected.json").write_text(json.dumps(about) + "\n")
