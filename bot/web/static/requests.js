const byId = (id) => document.getElementById(id);

// Fetches one of our pages. It throws if there is no answer in time.
async function load(address, options) {
  const isUpload = options?.body instanceof FormData;
  const signal = isUpload ? null : AbortSignal.timeout(options ? 300_000 : 15_000);
  const response = await fetch(address, { headers: { Accept: "text/html" }, signal, ...options });
  return { response, page: new DOMParser().parseFromString(await response.text(), "text/html") };
}
