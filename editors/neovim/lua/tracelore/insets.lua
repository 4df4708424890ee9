-- Answers of several lines, shown as virtual lines.

local M = {}

local namespace = vim.api.nvim_create_namespace("tracelore.insets")

for name, link in pairs({ Title = "LspCodeLens", Text = "DiagnosticHint", Stale = "Comment" }) do
  vim.api.nvim_set_hl(0, "TraceloreInset" .. name, { link = link, default = true })
end

local function virtual_lines(block)
  local title = block.stale and block.title .. " (stale)" or block.title
  local highlight = block.stale and "TraceloreInsetStale" or "TraceloreInsetText"
  local lines = { { { "  ╭ " .. title, "TraceloreInsetTitle" } } }
  for line in vim.gsplit(block.text, "\n", { trimempty = true }) do
    table.insert(lines, { { "  │ ", "TraceloreInsetTitle" }, { line, highlight } })
  end
  return lines
end

function M.show(buffer, blocks)
  if not vim.api.nvim_buf_is_loaded(buffer) then
    return
  end
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for _, block in ipairs(blocks) do
    vim.api.nvim_buf_set_extmark(buffer, namespace, block.line, 0, {
      virt_lines = virtual_lines(block),
      virt_lines_overflow = "scroll",
      strict = false, -- The buffer may have shrunk since the server saw it.
    })
  end
end

return M
