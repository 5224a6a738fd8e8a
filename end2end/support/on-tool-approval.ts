/** Asks the person through yourcall. True only if they approve this very call, unedited. */
export async function onToolApproval(toolName: string, args: unknown): Promise<boolean> {
  const url = `${process.env.YOURCALL_URL}/api/v1/requests`;
  const headers = {
    authorization: `Bearer ${process.env.YOURCALL_TOKEN}`,
    "content-type": "application/json",
  };
  const body = JSON.stringify({ room: "my-agent", kind: "approval", tool: toolName, input: args });
  let request = await (await fetch(url, { method: "POST", headers, body })).json();
  while (request.state === "pending") {
    request = await (await fetch(`${url}/${request.id}?wait=30`, { headers })).json();
  }
  return ["approve", "approve_always"].includes(request.answer?.action) && !request.answer.input;
}
