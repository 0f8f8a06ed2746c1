// Loading a pickle in Python imports and calls whatever it names, so people want to see those names first.
import type { Metadata } from '../../core/model/metadata';
import { listed } from '../../core/text/humanize';
import { warning, type Problem } from '../../core/model/problem';

/** What tensors and plain data are made of. Each name is matched whole, as a dot in one reaches into other modules. */
const WELL_KNOWN = [
  /collections\.(OrderedDict|Counter|defaultdict|deque)/,
  /builtins\.(set|frozenset|dict|list|tuple|bytes|bytearray|complex|int|float|bool|str|slice|range)/,
  /_codecs\.encode/,
  /argparse\.Namespace/,
  /torch\.(Size|Tensor|device|nn\.parameter\.Parameter|serialization\._get_layout)/,
  /torch\.(cuda\.|storage\.)?_?[A-Z][A-Za-z\d]*Storage/,
  /torch\.(bool|b?float\d+(_e\dm\d[a-z]*(_x2)?)?|complex\d+|q?u?int\d+(x\d)?|bits\d+(x\d)?)/,
  /torch\.per_(tensor|channel)_(affine|symmetric)(_float_qparams)?/,
  /torch\._utils\._rebuild_(q?tensor(_v[23])?|parameter(_with_state)?|(sparse|sparse_csr|nested|xla)_tensor)/,
  /torch\._utils\._rebuild_(meta_tensor_no_storage|wrapper_subclass|device_tensor_from_(numpy|cpu_tensor))/,
  /torch\._tensor\._rebuild_from_type(_v2)?/,
  /torch\.jit\._pickle\.(restore_type_tag|build_(int|tensor|double|bool)list)/,
  /torch\.distributed\.checkpoint\.metadata\.(Metadata(Index)?|(Tensor|Chunk|Bytes)StorageMetadata|TensorProperties)/,
  /torch\.distributed\.checkpoint\.(metadata\.(StorageMeta|_MEM_FORMAT_ENCODING)|filesystem\._StorageInfo)/,
  /torch\.distributed\._?tensor\.((api\.|_api\.)?DTensor|(_dtensor_spec|placement_types)\.(DTensorSpec|TensorMeta|ShardOrderEntry))/,
  /torch\.distributed\._?tensor\.placement_types\.(Shard|_StridedShard|Replicate|Partial)/,
  /torch\.distributed\.(device_mesh\.DeviceMesh|_mesh_layout\._MeshLayout)/,
  /deepspeed\.runtime\.(fp16\.loss_scaler\.(Dynamic)?LossScaler|zero\.config\.ZeroStageEnum)/,
  /deepspeed\.utils\.tensor_fragment\.fragment_address/,
  /megatron\.core\.(enums\.ModelType|transformer\.enums\.(AttnBackend|InferenceCudaGraphScope))/,
  /megatron\.core\.(rerun_state_machine\.Rerun(Diagnostic|Mode|State)|dist_checkpointing\.strategies\.torch\.MCoreMetadata)/,
  /pathlib\.(_local\.)?(Pure)?(Posix|Windows)Path/,
  /joblib\.numpy_pickle\.NumpyArrayWrapper/,
  /numpy\.(dtype|ndarray|_?core\.(multiarray\.(scalar|_reconstruct)|numeric\._frombuffer))/,
];
const IS_WELL_KNOWN = new RegExp(`^(${WELL_KNOWN.map(({ source }) => source).join('|')})$`);
const MAX_NAME_LENGTH = 200;

/** The globals of a checkpoint's pickles as metadata, and a warning if any is not well known. */
export function globalsReport(globals: Iterable<string>, file: string): { metadata: Metadata; problems: Problem[] } {
  const names = [...new Set(globals)].sort();
  const unknown = names.filter((name) => !IS_WELL_KNOWN.test(name)).map((name) => name.slice(0, MAX_NAME_LENGTH));
  const message =
    `${file} refers to Python code beyond the usual tensor types: ${listed(unknown, 20)}. None of it was run here, ` +
    'but loading the file in Python would run it, so do that only if you trust its source.';
  return {
    metadata: { 'pickle globals': names },
    problems: unknown.length > 0 ? [warning('unknown-code', message, { file })] : [],
  };
}
