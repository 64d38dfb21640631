Register-ScheduledTask -Force -TaskName $id -Description $description `
  -Action (New-ScheduledTaskAction -Execute $program -Argument $arguments) `
  -Trigger (New-ScheduledTaskTrigger -Once -At (Get-Date -Minute $first -Second 0) -RepetitionInterval (New-TimeSpan -Minutes $interval)) `
  -Settings (New-ScheduledTaskSettingsSet -StartWhenAvailable -AllowStartIfOnBatteries -DontStopIfGoingOnBatteries)
