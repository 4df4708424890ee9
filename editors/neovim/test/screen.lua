-- A headless Neovim with the plugin and a screen, driven by keys as a user would.

local Screen = {}
Screen.__index = Screen

local PATIENCE_MS = 90000
local here = vim.fs.dirname(vim.fs.abspath(debug.getinfo(1, "S").source:sub(2)))
local plugin = vim.fs.dirname(here)

--- Opens a copy of a sample, after the Ex command `setup`.
function Screen.open(sample, setup)
  local file = vim.fn.tempname() .. ".lore"
  assert(vim.uv.fs_copyfile(vim.fs.joinpath(plugin, "..", "samples", sample), file))
  local channel = vim.fn.jobstart({
    vim.v.progpath, "--clean", "-n", "--embed", "--headless",
    "--cmd", ("lua vim.opt.runtimepath:append(%q)"):format(plugin),
    "--cmd", "set columns=200 lines=50 cmdheight=8",
    "--cmd", setup or "",
    file,
  }, { rpc = true, env = { XDG_STATE_HOME = vim.fn.tempname() } })
  return setmetatable({ channel = channel }, Screen)
end

function Screen:type(keys)
  vim.rpcrequest(self.channel, "nvim_input", keys)
end

function Screen:lua(code)
  return vim.rpcrequest(self.channel, "nvim_exec_lua", code, {})
end

function Screen:text()
  -- Any other request would hang while Neovim waits at a prompt.
  if vim.rpcrequest(self.channel, "nvim_get_mode").blocking then
    return "(waiting for a key)"
  end
  return self:lua([[
    vim.cmd("redraw")
    local cells = {}
    for row = 1, vim.o.lines do
      for column = 1, vim.o.columns do
        table.insert(cells, vim.fn.screenstring(row, column))
      end
      table.insert(cells, "\n")
    end
    return (table.concat(cells):gsub(" +\n", "\n"))
  ]])
end

--- Waits until the screen matches a Lua pattern, and returns the captures.
function Screen:shows(pattern)
  local text
  local found = vim.wait(PATIENCE_MS, function()
    text = self:text()
    return text:find(pattern) ~= nil
  end, 100)
  assert(found, ("the screen never showed %q:\n%s"):format(pattern, text))
  return text:match(pattern)
end

function Screen:close()
  vim.fn.jobstop(self.channel)
  vim.fn.jobwait({ self.channel })
end

return Screen
