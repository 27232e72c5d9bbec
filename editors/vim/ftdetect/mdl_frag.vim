" FASTA sequences end in .fa too, and the models of Simulink, Vensim and NVIDIA in .mdl. Those are left alone, and so is
" a file that another plugin has claimed.

function! s:Claim(filetype, foreign_start) abort
  if getline(nextnonblank(1)) !~# a:foreign_start
    execute 'setfiletype' a:filetype
  endif
endfunction

autocmd BufNewFile,BufRead *.fa call s:Claim('fa', '^[>;]')
autocmd BufNewFile,BufRead *.mdl call s:Claim('medley', '\v^\s*((Model|Library)\s*\{|# MathWorks|\{UTF-8\}|mdl \d)')
autocmd BufRead * if getline(1) =~# '^#!/.*\<mdl-fragc\>' | set filetype=fa | endif
