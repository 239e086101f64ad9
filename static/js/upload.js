// Sends a form's images ahead of it, in batches and with progress, keeping the folders that they came from.

const BATCH_FILES = 50;
const BATCH_BYTES = 30e6;

const zone = document.querySelector("[data-upload]");
const form = zone.closest("form");
const status = zone.querySelector("[role=status]");
const bar = zone.querySelector("progress");
let waiting = [];
let sending = false;

function add(chosen) {
  waiting.push(...chosen);
  const megabytes = waiting.reduce((sum, { file }) => sum + file.size, 0) / 1e6;
  status.textContent = `${waiting.length} file${waiting.length === 1 ? "" : "s"} chosen (${megabytes.toFixed(1)} MB).`;
}

async function* walk(entry) {
  if (entry.isFile) {
    yield { file: await new Promise((...settle) => entry.file(...settle)), path: entry.fullPath.slice(1) };
    return;
  }
  const reader = entry.createReader();
  for (let children; (children = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
    for (const child of children) yield* walk(child);
  }
}

function nextBatch() {
  let bytes = 0;
  return waiting.slice(0, BATCH_FILES).filter(({ file }, index) => (bytes += file.size) <= BATCH_BYTES || !index);
}

// XMLHttpRequest, because fetch does not report an upload's progress.
function send(batch) {
  const data = new FormData();
  data.append("csrfmiddlewaretoken", form.csrfmiddlewaretoken.value);
  for (const { file, path } of batch) {
    data.append("images", file);
    data.append("paths", path);
  }
  const before = bar.value;
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.upload.onprogress = ({ loaded }) => (bar.value = before + loaded);
    request.onloadend = () => resolve(request.status);
    request.open("POST", zone.dataset.upload);
    request.send(data);
  });
}

zone.addEventListener("change", ({ target }) => {
  add([...target.files].map((file) => ({ file, path: file.webkitRelativePath || file.name })));
  target.value = "";
});
zone.addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("over");
});
zone.addEventListener("dragleave", () => zone.classList.remove("over"));
zone.addEventListener("drop", async (event) => {
  event.preventDefault();
  zone.classList.remove("over");
  const items = [...event.dataTransfer.items].map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  for (const [entry, file] of items) {
    if (entry) for await (const found of walk(entry)) add([found]);
    else if (file) add([{ file, path: file.name }]);
  }
});

form.addEventListener("submit", async (event) => {
  if (!waiting.length) return;
  event.preventDefault();
  if (sending) return;
  sending = true;
  Object.assign(bar, { hidden: false, value: 0, max: waiting.reduce((sum, { file }) => sum + file.size, 1) });
  while (waiting.length) {
    status.textContent = `Uploading: ${waiting.length} to go…`;
    const batch = nextBatch();
    const code = await send(batch);
    if (code !== 204) {
      status.textContent =
        code === 413
          ? `“${batch[0].path}” is too large to upload. Reload the page and choose its folder instead.`
          : `The upload stopped with ${waiting.length} to go. Check ${code === 503 ? "the server's free disk space and its database" : "the connection"}, then press the button again.`;
      sending = false;
      return;
    }
    waiting = waiting.slice(batch.length);
  }
  form.submit();
});
