// Tests patterns off the main thread. Its first message says that it is ready.

self.onmessage = ({ data: [pattern, value] }: MessageEvent<[string, string]>) => {
  try {
    postMessage(new RegExp(pattern).test(value));
  } catch {
    postMessage(false);
  }
};
postMessage("ready");
