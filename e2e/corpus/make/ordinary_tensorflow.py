"""Makes the everyday cases that TensorFlow writes. Needs TensorFlow 2.19 and Keras 3."""

import os
import tarfile
import tempfile
from pathlib import Path

from tensorflow_cases import TF, begin, read_back, spiral, tf, train, v1  # first: it sets TensorFlow's environment

import keras

import describe
from ordinary_common import MADE, expect, normal, optimizer_keys, tar_bytes

RESTORE = f"tf.raw_ops.Restore {tf.__version__}"


def pack_folder(file, format, prefix=""):
    """Replaces the files of the current folder with one .tar.gz of them."""
    members = {prefix + path.name: path.read_bytes() for path in sorted(Path().iterdir())}
    for path in Path().iterdir():
        path.unlink()
    Path(file).write_bytes(tar_bytes(({prefix: None} if prefix else {}) | members, format, compress=True))


def read_packed(file, prefix):
    folder = Path.cwd()
    with tempfile.TemporaryDirectory() as scratch:
        tarfile.open(file).extractall(scratch, filter="data")
        os.chdir(scratch)
        tensors = read_back(prefix)
        os.chdir(folder)
    return tensors


def sagemaker():
    train(begin("archive-sagemaker-tar-gz", MADE), v1.train.SaverDef.V1, [20, 40], hidden=8, devices=2)
    pack_folder("model.tar.gz", tarfile.GNU_FORMAT, "model/")
    expect(Path(), "A training job's model.tar.gz: a folder with two steps of a sharded V1 checkpoint, and the file that names the latest.",
           f"{TF} Saver(write_version=V1), tarfile and gzip", RESTORE + " of the unpacked files", "tf-v1",
           read_packed("model.tar.gz", "model/model.ckpt-40-?????-of-00002"))


def keras_checkpoint(case, about, build, optimizer, roots, root=MADE):
    """`roots` gives tf.train.Checkpoint's keywords for the model and the optimizer."""
    points, labels = spiral(begin(case, root))
    keras.utils.set_random_seed(1)
    model = build()
    model.compile(optimizer, keras.losses.SparseCategoricalCrossentropy(from_logits=True), jit_compile=False)
    model.fit(points, labels, epochs=2, verbose=0)
    tf.train.Checkpoint(**roots(model, optimizer)).write("./ckpt-1")
    tensors = read_back("ckpt-1")

    def hashes(variables):
        return {describe.tensor("", variable.numpy())["sha256"] for variable in variables}

    kept, slots = hashes(model.weights), hashes(variable for variable in optimizer.variables if variable.shape)
    assert kept | slots <= {tensor["sha256"] for tensor in tensors}
    assert any("_trainable_variables" in tensor["name"] for tensor in tensors if tensor["sha256"] in kept)
    expect(Path(), about, f"{TF} tf.train.Checkpoint, Keras {keras.__version__}", f"tf.raw_ops.RestoreV2 {tf.__version__}", "tf-v2", tensors,
           keepsWithoutOptimizer=sorted(kept), dropsAsOptimizer=sorted(slots - kept))


def keras_with_optimizer():
    def build():
        return keras.Sequential([keras.Input((2,)), keras.layers.Dense(8, "relu"), keras.layers.BatchNormalization(), keras.layers.Dense(3)])

    keras_checkpoint("tf-v2-keras3-optimizer", "The shortest path to each weight goes through the optimizer, so that is where its name lies.",
                     build, keras.optimizers.Adam(0.02), lambda model, optimizer: {"model": model, "optimizer": optimizer})
    schedule = keras.optimizers.schedules.ExponentialDecay(0.01, 5, 0.9)
    keras_checkpoint("tf-v2-keras3-schedule", "The optimizer has another key, and no variable for its learning rate.",
                     build, keras.optimizers.RMSprop(schedule), lambda model, optimizer: {"net": model, "opt": optimizer})


def moving_averages():
    rng = begin("tf-v1-moving-averages", MADE)
    with tf.Graph().as_default():
        frozen = v1.get_variable("Extractor/conv/weights", initializer=normal(rng, 6, 8))
        head = v1.get_variable("Predictor/weights", initializer=normal(rng, 8, 3))
        loss = tf.reduce_mean((normal(rng, 5, 6) @ tf.convert_to_tensor(frozen) @ head - 1) ** 2)
        with tf.control_dependencies([v1.train.RMSPropOptimizer(0.01, momentum=0.9).minimize(loss, var_list=[head])]):
            update = v1.train.ExponentialMovingAverage(0.9).apply([frozen, head])
        saver = v1.train.Saver(write_version=v1.train.SaverDef.V1)
        with v1.Session() as session:
            session.run(v1.global_variables_initializer())
            for _ in range(10):
                session.run(update)
            saver.save(session, "./model.ckpt", write_meta_graph=False, write_state=False)
    tensors = read_back("model.ckpt")
    expect(Path(), "A healthy fine-tuning run. A frozen layer equals its moving average; averages are weights, and RMSProp's slots are not.",
           f"{TF} Saver(write_version=V1)", RESTORE, "tf-v1", tensors, findings=[], **optimizer_keys(tensors, lambda name: "/RMSProp" in name))


def interrupted_save():
    train(begin("tf-v2-interrupted-save", MADE), v1.train.SaverDef.V2, [20, 40], hidden=4)
    data = Path("model.ckpt-40.data-00000-of-00001")
    Path(f"{data}.tempstate1234567890123").write_bytes(data.read_bytes()[:200])
    data.unlink()
    Path("model.ckpt-40.index").unlink()
    Path("checkpoint").write_text('model_checkpoint_path: "model.ckpt-20"\nall_model_checkpoint_paths: "model.ckpt-20"\n')
    expect(Path(), "Saving step 40 failed and left a .tempstate file. Step 20 opens, and the leftover is named for what it is.",
           f"{TF} Saver; the leftover made by this corpus's script", f"tf.raw_ops.RestoreV2 {tf.__version__}", "tf-v2",
           read_back("model.ckpt-20"), open=["."], warns=["tempstate"])


if __name__ == "__main__":
    sagemaker()
    keras_with_optimizer()
    moving_averages()
    interrupted_save()
